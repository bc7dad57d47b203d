"""Invented listed companies, and the exchange that a code belongs to."""

import random
from dataclasses import dataclass

words = str.split

PLACES = words("""
    北京 上海 天津 重庆 广东 浙江 江苏 山东 河南 河北 湖南 湖北 四川 福建 安徽 江西 辽宁 吉林 黑龙江 陕西
    山西 云南 贵州 甘肃 青海 海南 新疆 西藏 宁夏 广西 内蒙古 深圳 深圳市 广州 杭州 南京 苏州 无锡 宁波 厦门
    青岛 大连 成都 武汉 西安 长沙 合肥 郑州 珠海 佛山市 烟台 常州 绍兴 昆明 哈尔滨 沈阳 兰州 南通 株洲 芜湖
    中国
""")
_BRAND = (
    "华中东南西北新金银天海山江河湖川云星辰光明瑞祥泰安康宁和盛兴隆昌达通远航宏鸿恒永久正信德仁义诚嘉美佳优博睿智"
    "创联合众汇丰润泽源清澜沃森林松柏桐楠禾谷龙凤麟鹏鹰骏威力劲锐捷迅腾飞越凯胜冠卓奥亚欧科普特斯迪克莱尔赛维艾思"
    "晶鑫磊岳峰岭港洲浦滨锦绣紫蓝红青翠晨旭阳春秋元亨利贞乾坤宇寰三五九百千万大长高富荣宝玉珠立方同一路得士曼罗雅"
)
_TRADES = words("""
    科技 电子 电气 药业 医疗 生物 化工 能源 电力 环保 材料 新材 机械 重工 精密 智能 信息 软件 通信 光电
    食品 酒业 乳业 农业 牧业 纺织 服饰 家居 地产 置业 建设 路桥 交通 物流 航运 港务 传媒 文化 旅游 商业
    百货 钢铁 矿业 有色 煤业 燃气 水务 汽车 装备 实业 控股 发展 银行 证券 纸业 水泥 玻璃 微电 数据 网络
    教育 种业 电缆 轴承 锂能
""")
_CODE_PREFIXES = words("600 600 601 603 605 688 000 000 001 002 002 300 300 301")


@dataclass(frozen=True)
class Issuer:
    code: str
    short_name: str
    company: str


@dataclass(frozen=True)
class Exchange:
    name: str
    abbreviation: str
    suffix: str
    website: str


SHANGHAI = Exchange("上海证券交易所", "上交所", "SH", "www.sse.com.cn")
SHENZHEN = Exchange("深圳证券交易所", "深交所", "SZ", "www.szse.cn")
BEIJING = Exchange("北京证券交易所", "北交所", "BJ", "www.bse.cn")


def exchange_of(code: str) -> Exchange:
    if code.startswith(("4", "8", "92")):
        return BEIJING
    return SHANGHAI if code.startswith(("6", "9")) else SHENZHEN


def invent_brand(rng: random.Random, length: int = 2) -> str:
    return "".join(rng.sample(_BRAND, length))


def invent_issuer(rng: random.Random) -> Issuer:
    """A company that sounds real, with a short name derived from its full name in one of the usual ways."""
    place, trade = rng.choice(PLACES), rng.choice(_TRADES)
    brand = invent_brand(rng, 3 if rng.random() < 0.15 else 2)
    if rng.random() < 0.02:
        brand = "".join(rng.sample("ABCDGHKLMSTW", 3))
        short_name = brand + trade
    elif len(brand) == 3:
        short_name = brand
    else:
        others = [brand + "股份", brand + "集团", place[:2] + brand, place[0] + brand + rng.choice(["", "A"])]
        short_name = brand + trade if rng.random() < 0.65 else rng.choice(others)
    second = rng.choice(["", "", "", "", "集团", "（集团）", "科技", "技术", "产业", rng.choice(_TRADES)])
    stem = rng.choice([place + brand, place + brand, place + brand, brand])
    tail = f"（{place}）" if stem == brand and not second and rng.random() < 0.2 else second * (second != trade)
    prefix = rng.choice(["830", "871", "920", "430"] if rng.random() < 0.04 else _CODE_PREFIXES)
    return Issuer(f"{prefix}{rng.randrange(1, 1000):03}", short_name, f"{stem}{trade}{tail}股份有限公司")
