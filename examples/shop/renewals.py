"""Today's code of a made-up shop. One of its past bugs still lives here."""


def renew(gateway, plan):
    receipt = gateway.charge(plan.card, plan.price)
    plan.extend(receipt)
