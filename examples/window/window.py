"""The maximum of every window that slides over a list."""


def window_maxima(values, size):
    """Return the largest of each `size` neighbours, from left to right."""
    if size < 1 or size > len(values):
        raise ValueError("the window does not fit")
    maxima = []
    for start in range(len(values) - size + 1):
        best = 0
        for index in range(start, start + size):
            if values[index] > best:
                best = values[index]
        maxima.append(best)
    return maxima


def first_alarm(values, size, limit):
    """Return where the first window starts whose maximum is above `limit`, or None."""
    alarm = None
    for start, peak in enumerate(window_maxima(values, size)):
        if peak > limit:
            alarm = start
            break
    return alarm
