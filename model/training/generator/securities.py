"""The names and codes of an issuer's shares, bonds and funds."""

import random
import re
from dataclasses import dataclass

from .issuers import PLACES, SHANGHAI, Exchange, Issuer, invent_brand, words
from .spellings import numeral

_MARKS = re.compile(r"^(?:S?\*?ST|退市|XD|XR|DR|[NC](?![A-Z]))|退$|\s")
_PROVINCES = words("河北 山西 辽宁 吉林 江苏 浙江 安徽 福建 江西 山东 河南 湖北 湖南 广东 海南 四川 贵州 云南 陕西")
_THEMES = words("医药 军工 消费 红利 芯片 银行 新能源 传媒 基建 创新 成长 价值 科技 黄金 地产 300 500 1000 A50")


@dataclass(eq=False, slots=True)
class Security:
    kind: str
    short_name: str
    code: str
    company: str = ""
    name: str = ""
    age: int = 0  # whole years since issue, which a bond's name gives away


def unmarked(short_name: str) -> str:
    return _MARKS.sub("", short_name)


def marked(short_name: str, mark: str) -> str:
    """The name under a risk, first-day or delisting mark, cut to the length that the exchanges allow."""
    core = unmarked(short_name)
    if mark == "退":
        return core[:2] + mark
    return mark + core[:2] if mark else core


def make_security(rng: random.Random, kind: str, issuer: Issuer, exchange: Exchange, year: int, age: int) -> Security:
    """A security of `issuer` that is `age` years old in `year`."""
    core, company = unmarked(issuer.short_name)[:2], issuer.company
    shanghai = exchange is SHANGHAI
    year -= age
    yy, part, serial = f"{year % 100:02}", rng.randint(1, 9), f"{rng.randrange(1000):03}"
    match kind:
        case "share":
            return Security(kind, issuer.short_name, issuer.code, company)
        case "b_share":
            code = "9009" + serial[1:] if shanghai else "200" + issuer.code[3:]
            return Security(kind, core + rng.choice(["B", "B股"]), code, company)
        case "convertible":
            prefix = rng.choice(["110", "113", "118"] if shanghai else ["123", "127", "128"])
            name = f"{company}{rng.choice([f'{year}年', f'{year}年公开发行', ''])}可转换公司债券"
            short_name = core + rng.choice(["转债"] * 6 + ["转2", "转02"])
            return Security(kind, short_name, prefix + serial, company, name, age)
        case "bond":
            prefix = rng.choice(["122", "136", "143", "155", "188", "240"] if shanghai else ["112", "149", "114"])
            offer = rng.choice(["", "", "公开发行", "非公开发行", "面向合格投资者公开发行", "面向专业投资者公开发行"])
            sort = rng.choice(["公司债券"] * 5 + ["绿色公司债券", "可续期公司债券", "企业债券", "科技创新公司债券"])
            issue = rng.choice(["", *[f"（第{numeral(part)}期）"] * 3, f"（第{numeral(part)}期）（品种一）"])
            name = rng.choice([f"{company}{year}年{offer}"] * 4 + [f"{year}年{company}", f"{year}年{offer}"])
            ending = rng.choice([f"0{part}"] * 4 + ["债", "债", f"G{part}", f"Y{part}", f"K{part}", f"债0{part}"])
            short_name = rng.choice([yy] * 12 + ["G" + yy, "H" + yy, "PR"]) + core + ending
            return Security(kind, short_name, prefix + serial, company, name + sort + issue, age)
        case "government":
            part = rng.randint(1, 45)
            code = rng.choice(["019", "130", "157", "010"] if shanghai else ["101", "109", "104", "190"]) + serial
            if rng.random() < 0.4:
                place = "国债"
                name = f"{year}年记账式{rng.choice(['附息', '附息', ''])}（{numeral(part)}期）国债"
            else:
                place = rng.choice(_PROVINCES)
                sort = rng.choice(["政府一般", "政府专项", "政府", "政府再融资一般", "收费公路专项", "棚改专项"])
                name = f"{year}年{place}省{sort}债券（{numeral(part)}期）"
            short_name = f"{yy}{place}{part:02}" if shanghai else f"{place}{yy}{part:02}"
            return Security(kind, short_name, code, "", name, age)
        case "fund":
            theme = rng.choice(_THEMES)
            sort, endings = rng.choice(
                [
                    ("交易型开放式指数证券投资基金", ["ETF", "ETF", "ETF基金"]),
                    ("混合型证券投资基金（LOF）", ["LOF", core]),
                    ("指数分级证券投资基金", ["A", "B", "A级", "B端"]),
                    ("封闭式基础设施证券投资基金", ["REIT"]),
                    ("定期开放债券型证券投资基金", ["定开"]),
                ]
            )
            code = rng.choice(["510", "512", "501", "588"] if shanghai else ["159", "150", "161", "184"]) + serial
            manager = core + ("基金管理股份有限公司" if issuer.code.endswith("8") else "基金管理有限公司")
            name = core + rng.choice(["中证", "国证", ""]) + theme + sort
            return Security(kind, rng.choice(["", "", core]) + theme + rng.choice(endings), code, manager, name)
    raise ValueError(f"unknown kind of security: {kind}")


def make_tranches(rng: random.Random, count: int, year: int, age: int) -> list[Security]:
    """The tranches of one asset-backed plan: they share its name and have consecutive codes."""
    brand, part = invent_brand(rng), rng.randint(1, 12)
    asset = rng.choice(["租赁", "应收账款", "供应链金融", "物业费", "供热收费收益权", "小额贷款", "购房尾款", "保理"])
    sponsor = rng.choice([invent_brand(rng) + "证券-", invent_brand(rng) + "资管-", rng.choice(PLACES), ""])
    name = f"{sponsor}{brand}{asset}{rng.choice([f'{part}期', f'第{numeral(part)}期', ''])}资产支持专项计划"
    stem = rng.choice([brand, f"{brand}{part}", f"{(year - age) % 100:02}{brand}", f"{brand}{numeral(part)}"])
    grades = rng.choice(["A1 A2 A3 A4 B", "A B C D E", "优1 优2 优3 优4 优5", "优A 优B 优C 优D 优E"]).split()[:count]
    if count > 1 and rng.random() < 0.4:
        grades[-1] = rng.choice(["次", "次级"])
    first = int(rng.choice(["116", "119", "139", "156", "168", "260"])) * 1000 + rng.randrange(990)
    return [Security("tranche", stem + grade, str(first + i), "", name, age) for i, grade in enumerate(grades)]
