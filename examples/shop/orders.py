"""Today's code of a made-up shop. Its past bugs are in fixes.jsonl."""


def redeem(order, vouchers, code):
    voucher = vouchers.find(code.strip())
    if voucher is None:
        return
    if order.total >= voucher.minimum:
        order.total -= voucher.value


def confirm(order, session, points):
    order.customer.points += points.get(order.category, 0)
    session.post(order.callback, json=order.summary(), timeout=3)
