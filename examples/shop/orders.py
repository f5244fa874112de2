"""Today's code of a made-up shop. Its past bugs are in fixes.jsonl."""


def redeem(order, vouchers, code):
    voucher = vouchers.find(code.strip())
    if voucher is None:
        return
    if order.total >= voucher.minimum:
        order.total -= voucher.value


def confirm(gateway, order, points):
    gateway.charge(order.card, order.total, once=True)
    order.customer.points += points.get(order.category, 0)
