"""The ways in which notices write dates, times and amounts."""

import random
from datetime import date

DATE_STYLES = ("plain",) * 13 + ("yearless",) * 3 + ("padded", "padded", "dashes", "slashes", "chinese")


def numeral(number: int) -> str:
    """A number from 1 to 99 in Chinese."""
    digits = ["", *"一二三四五六七八九"]
    tens, ones = divmod(number, 10)
    return (digits[tens] if tens > 1 else "") + ("十" if tens else "") + digits[ones]


def spell_date(rng: random.Random, day: date, style: str) -> str:
    match style:
        case "yearless":
            return f"{day.month}月{day.day}日"
        case "padded":
            return f"{day.year}年{day.month:02}月{day.day:02}日"
        case "dashes":
            return day.isoformat()
        case "slashes":
            return rng.choice([f"{day.year}/{day.month}/{day.day}", f"{day:%Y/%m/%d}", f"{day:%Y.%m.%d}"])
        case "chinese":
            digits = rng.choice("〇〇〇○○O零") + "一二三四五六七八九"
            year = "".join(digits[int(digit)] for digit in str(day.year))
            return f"{year}年{numeral(day.month)}月{numeral(day.day)}日"
    return f"{day.year}年{day.month}月{day.day}日"


def spell_weekday(rng: random.Random, day: date) -> str:
    return rng.choice(["星期", "星期", "周"]) + "一二三四五六日"[day.weekday()]


def spell_clock(second_of_day: int, style: int) -> str:
    """A clock time in one of six styles; seconds are written whenever there are any."""
    hour, minute, second = second_of_day // 3600, second_of_day // 60 % 60, second_of_day % 60
    if second or style == 0:
        return f"{hour:02}:{minute:02}:{second:02}" if style > 3 else f"{hour:02}时{minute:02}分{second:02}秒"
    if style == 1:
        return f"{'上午' if hour < 12 else '下午'}{hour}:{minute:02}"
    return f"{hour}:{minute:02}" if style > 3 else f"{hour}{'时点'[style - 2]}{minute:02}分"


def spell_duration(rng: random.Random, trading_days: int) -> str:
    if trading_days == 1:
        return rng.choice(["一天", "一天", "1天", "一个交易日", "1个交易日", "一日"])
    if trading_days > 20:
        months = trading_days // 21
        return rng.choice([f"{months}个月", f"{_counted(months)}个月", f"{months * 30}日", f"{months * 30}天"])
    return rng.choice([str(trading_days), _counted(trading_days)]) + rng.choice(["个交易日"] * 4 + ["个工作日", "天"])


def spell_term(rng: random.Random, years: int) -> str:
    return rng.choice([f"{years}年"] * 5 + [f"{_counted(years)}年"])


def spell_quantity(rng: random.Random, amount: int, unit: str) -> str:
    """`amount` of `unit` in 亿, in 万 or in full, without rounding."""
    scales = [(10**4, "万"), (1, "")] if amount % 100 == 0 else [(1, "")]
    if amount >= 10**8 and amount % 10**5 == 0:
        scales += [(10**8, "亿")] * 5
    scale, word = rng.choice(scales)
    number = f"{amount / scale:,.4f}".rstrip("0").rstrip(".")
    if word and "." not in number and rng.random() < 0.2:
        number += ".00"
    return (number.replace(",", "") if rng.random() < 0.35 else number) + word + unit


def _counted(number: int) -> str:
    return "两" if number == 2 else numeral(number)
