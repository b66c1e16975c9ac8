"""Small pictures for what is no piece: a secret, a card that is shown, and the way that play goes round."""

from cmath import rect
from math import pi

from rulekit.pictures import svg
from rulekit.pictures.arrows import pointer, written
from rulekit.pictures.svg import Box, Picture
from rulekit.pictures.symbols import Theme, seat_colour

_MOST_SEATS = 12


def behind_a_screen(secret: Picture, seat: int | None) -> Picture:
    """As its owner sees it: the screen stands round it on three sides."""
    colour, width, height = seat_colour(seat), secret.width + 44, secret.height + 36
    wall = f"M3 {height - 3}V20L18 3H{width - 18}L{width - 3} 20V{height - 3}L{width - 18} {height - 16}H18Z"
    body = svg.tag("path", d=wall, fill=svg.tint(colour, 0.3), stroke=colour, stroke_width=3)
    body += svg.line(f"M18 3V{height - 16}M{width - 18} 3V{height - 16}", colour, 2)
    body += svg.placed(secret.body, 22, 24) + svg.words("Secret", Box(width / 2, 14, width - 40, 16), 12)
    return Picture(body, width, height, f"Behind a screen: {secret.alt}")


def with_an_eye(shown: Picture) -> Picture:
    eye = svg.tag("path", d="M2 20Q32 -12 62 20Q32 52 2 20Z", fill=svg.WHITE, stroke=svg.INK, stroke_width=4)
    eye += svg.tag("circle", cx=32, cy=20, r=10, fill=svg.INK)
    body = svg.placed(shown.body, 0, 30) + svg.placed(eye, shown.width / 2 - 32, 0)
    return Picture(body, shown.width, shown.height + 30, f"Shown: {shown.alt}")


def turn_order_picture(theme: Theme, players: int, way: int = 1) -> Picture:
    """The seats clockwise round a table, with an arrow that goes their way (1) or the other (-1)."""
    middle, seats = 70 + 70j, min(players, _MOST_SEATS)
    side = min(36, 300 / seats)
    places = (middle + rect(51, 2 * pi * seat / seats - pi / 2) for seat in range(seats))
    body = "".join(
        svg.fitted(theme.disc(seat), Box(place.real, place.imag, side, side))
        for seat, place in enumerate(places)
    )
    tail, tip = rect(22, -pi / 2 + way * 0.5), rect(22, -pi / 2 - way * 0.7)
    body += svg.line(
        f"M{written(middle + tail)}A22 22 0 1 {int(way > 0)} {written(middle + tip)}", svg.FAINT_INK, 5
    )
    body += svg.placed(
        pointer(0, tip * 1j * way, svg.FAINT_INK), (middle + tip).real, (middle + tip).imag, scale=0.75
    )
    return Picture(body, 140, 140, f"Play goes {'clockwise' if way > 0 else 'anticlockwise'}")
