"""Shows a number of an .xlsx workbook as its format says. IronCalc does the work."""

import re
from fractions import Fraction

# The formats that a workbook gives only by number (ECMA-376, 18.8.30). The dates 14 and 22 depend on the
# reader's country, so they are left out, and shown year first.
BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00"},
    **{12: "# ?/?", 13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy"},
    **{18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss"},
    **dict.fromkeys((37, 38), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40), "#,##0.00;(#,##0.00)"),
}
LONGEST_CODE = 255


class Formatter:
    def __init__(self) -> None:
        # A browser has none, and most workbooks need none.
        import ironcalc

        self._model = ironcalc.create("formats", "en", "UTC", "en")
        self._style = self._model.get_cell_style(0, 1, 1)

    def shown(self, value: float, code: str) -> str:
        """Empty if the format cannot show it."""
        # IronCalc knows no fractions, no country after a currency, and no minutes without hours.
        if fraction := re.fullmatch(r"([#0]\\? )?[?#0]+/(?:([?#]{1,5})|([1-9]\d{0,4}))", code):
            return _as_fraction(value, bool(fraction[1]), len(fraction[2] or ""), int(fraction[3] or 0))
        code = re.sub(r"\[\$([^\]-]*)[^\]]*\]", lambda found: f'"{found[1]}"' * bool(found[1]), code)
        code = re.sub("(?i)general", "0" if value.is_integer() else "0.#########", code)
        if minutes := re.match("(m+)(:s.*)", code):
            value, code = round(value * 86_400) % 3_600 / 86_400, f"[{minutes[1]}]{minutes[2]}"
        # A spreadsheet rounds a half away from zero.
        self._model.update_cell_with_number(0, 1, 1, value if value.is_integer() else value * (1 + 1e-14))
        if self._style["num_fmt"] != code:
            self._style["num_fmt"] = code
            self._model.set_cell_style(0, 1, 1, self._style)
        text = self._model.get_formatted_cell_value(0, 1, 1)
        return "" if text == "#VALUE!" else text


def _as_fraction(value: float, is_mixed: bool, digits: int, below: int) -> str:
    below = below or Fraction(value).limit_denominator(10**digits - 1).denominator
    above = round(abs(value) * below)
    whole, above = divmod(above, below) if is_mixed else (0, above)
    parts = [str(whole)] * bool(whole or not above) + [f"{above}/{below}"] * bool(above)
    return "-" * (value < 0) + " ".join(parts)
