"""The words that exports use in headings and cells. Each set holds them as `word_of` gives them."""

import re
from functools import lru_cache

from loadlens.historian.reading.spellings import plain_characters

_BRACKETED = re.compile(r"(?<=.)\s*[(\[].*?[)\]]")
_NOT_LETTERS = re.compile(r"[\W_]+")


@lru_cache(maxsize=1 << 16)
def word_of(text: str) -> str:
    """'Time Stamp (UTC)' as 'timestamp'."""
    return _NOT_LETTERS.sub("", _BRACKETED.sub("", plain_characters(text[:200])).casefold())


def _ranked(words: str) -> dict[str, int]:
    """Each word with its rank, the best first."""
    return {word: rank for rank, word in enumerate(words.split())}


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


TIME_HEADINGS = _set(
    "time timestamp datetime dateandtime datetimestamp timedate date ts t tstamp timestring localtime sourcetimestamp "
    "iptrendtime zeit zeitstempel datum uhrzeit datumzeit datumuhrzeit fecha hora fechahora heure horodatage czas tijd "
    "время дата датавремя 时间 日期 时间戳 日期时间 采集时间 记录时间 采样时间 时刻 時間 日時 시간"
)
MENTIONS_TIME = re.compile("time|date|stamp|epoch|unix|utc|serial|zeit|datum|fecha|время|дата|时间|日期|時間")
YEAR_MONTH_DAY = (_set("year yyyy jahr 年"), _set("month mon monat 月"), _set("day dd tag 日"))
CLOCK_PARTS_MS = {
    **dict.fromkeys(_set("hour hr hh hourending ophour stunde 时 小时"), 3_600_000),
    **dict.fromkeys(_set("minute 分 分钟"), 60_000),
    **dict.fromkeys(_set("second sec ss sekunde 秒"), 1000),
    **dict.fromkeys(_set("millitm msec millisecond milliseconds millis 毫秒"), 1),
}

TAG_HEADINGS = _ranked(
    "tagname tag varname kks 测点编码 测点编号 位号 点名 标签名 pointname point pitag pipoint iess tagpath fqn "
    "datasource variablename variable signalname valuename itemname itemid nodeid field metric 测点 测点名 测点名称 "
    "变量名 变量名称 标签 тег tagid tagindex pointid valueid sensorid"
)
"""These can only head a column of tag names."""
MAYBE_TAG_HEADINGS = _ranked("name signal sensor channel parameter item attribute path pen series measurement 名称 id")
VALUE_HEADINGS = _ranked(
    "value varvalue iptrendvalue val valuey tagvalue tagval realvalue numericvalue pointvalue datavalue samplevalue "
    "processvalue reading wert messwert valeur valor valore wartość waarde значение 数值 值 测点值 数据值 实时值 "
    "历史值 当前值 测量值 工程值 采样值 floatvalue doublevalue intvalue boolvalue average avg mean 平均值 vvalue values"
)
VALUES_BY_TYPE = _set("floatvalue doublevalue intvalue boolvalue")
"""Each sample fills one of these."""
QUALITY_HEADINGS = _ranked(
    "opcquality dataintegrity validity iptrendqstatus qstatus quality tagquality dataquality qualitycode qualitytext "
    "qualitystring qual qualität qualité calidad качество 质量 质量码 品质 数据质量 good isgood valid statuscode "
    "质量位 质量戳 品质码 点质量 qualityflag pointquality isbad valuestatus 数据状态 测点状态 点状态 "
    "qualitydetail iquality confidence status 状态 q sts flag"
)
MAYBE_QUALITY_HEADINGS = _set("confidence status 状态 q sts flag good valid")
"""In a table with a column for each tag, these may be tags themselves."""
UNIT_HEADINGS = _set(
    "unit units uom engunits engunit engineeringunits engineeringunit eu unitsabbreviation ipengunits einheit unité "
    "unidad 单位 工程单位 量纲 單位"
)
DESCRIPTION_HEADINGS = _set(
    "description descriptor desc tagdescription ipdescription beschreibung bezeichnung descripción 描述 测点描述 点描述"
)
COUNTER_HEADINGS = _set("no nr id index idx row rowid line record recordnumber sample unnamed0 序号 编号")
EMPTY_HEADINGS = _set("numberofvalues nomorevalues")
CODE = re.compile(r"(?=.*[\d_.:\\]|[A-Z]+$)[!-~]+")
"""How tags are spelled, unlike descriptions."""

SWITCH_STATES = {
    **dict.fromkeys(
        _set(
            "on true yes open opened running run started start active enabled auto automatic inservice ein wahr auf "
            "vrai marche вкл 开 运行 启动 投入 是 自动"
        ),
        1.0,
    ),
    **dict.fromkeys(
        _set(
            "off false no closed close stopped stop notrunning inactive disabled manual man outofservice aus falsch zu "
            "faux arrêt выкл 关 停止 停运 退出 否 手动"
        ),
        0.0,
    ),
}
MISSING_STATES = _set(
    "nan na null none nil nodata badinput bad iotimeout shutdown ptcreated commfail calcfailed configure scanoff "
    "intfshut notconnect error overrange underrange value div0 ref invalid 坏点 无数据 无效"
)
GOOD_QUALITY = re.compile(r"(good|gut|bon|buen|хорош).*|g|ok|valid|normal|true|好|好点|良好|正常|有效|优")
BAD_QUALITY = re.compile(
    r"(bad|uncertain|schlecht|mauvais|плох|error|fail|comm|notconnect|unreliable).*"
    r"|[bpfuntse]|poor|fair|questionable|suspect|doubtful|fault|down|invalid|stale|timedout|timeout|nodata|false|unknown|none"
    r"|坏|坏点|差|无效|异常|故障|超时|可疑|不确定"
)
UNIT = re.compile(
    r"(?i)[(\[]?(?:-|%\w{0,3}|°\s?[cfk]?|deg\.? ?[cf]?|[cfk]|(?:[kmgµμ]?(?:w|wh|va|var|v|a|pa|hz|m|g|j|n|s|l)"
    r"|m?bar[ag]?|psi[agd]?|rpm|pp[mb]|gpm|k?lbs?|kpph|tph|t|h|pct|percent|amps?|volts?|(?:in|mm) ?(?:hg|h2o|wc)"
    r"|n?m3|r|btu|units?|兆瓦|千瓦|安培|安|伏|摄氏度|千帕|兆帕|吨)(?:/\w{1,4})?)[)\]]?"
)
SAMPLE_DETAILS = (
    UNIT_HEADINGS
    | DESCRIPTION_HEADINGS
    | _set("questionable substituted annotated annotations trendflags vvalue svalue")
)
"""Headings of what stands beside one tag's values without being a tag."""
