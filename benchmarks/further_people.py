"""Ten more tables with personal columns, in other languages and shapes. They are model-labelled."""

import json
from urllib.parse import urlencode

from benchmarks.judges import people_cases
from benchmarks.judges.people_cases import Holding

TABLES = {}


def table(*labels, **options):
    def register(row):
        people_cases.table(*labels, **options)(row)
        TABLES[row.__name__] = people_cases.TABLES.pop(row.__name__)

    return register


@table("Titulaire,Conjoint,Portable,N° sécu,Domicile,Né le", "Formule,Agence", "fr_FR")
def mutuelle_fr(s, p, at):
    spouse = s.person()
    return {
        "Dossier": at, "Titulaire": Holding(f"{p.last.upper()} {p.first}", p.last),
        "Conjoint": spouse.name if at % 3 else "", "Portable": "06 " + " ".join(s.digits(2) for _ in range(4)),
        "N° sécu": s.fake.ssn(), "Domicile": p.street, "Né le": f"{p.born:%d/%m/%Y}",
        "Formule": s.one("Essentielle|Confort|Sérénité Plus"), "Agence": s.one("Lille|Nancy|Paris Nord|Laval|Tours"),
    }  # fmt: skip


@table("收件人,联系方式,证件号码,收货地点,留言", "快递公司,支付方式", "zh_CN")
def kuaidi_cn(s, p, at):
    kin = s.person()
    return {
        "单号": f"SF{1000000 + at}", "收件人": p.name, "联系方式": p.phone, "证件号码": s.fake.ssn(), "收货地点": s.fake.address(),
        "留言": Holding(f"请交给{kin.name}谢谢", kin.last) if at % 2 else Holding("放门口"),
        "快递公司": s.one("顺丰|圆通|中通|韵达"), "支付方式": s.one("微信|支付宝|货到付款"),
    }  # fmt: skip


@table("المريض,الجوال,الطبيب", "القسم,الحالة", "ar_SA")
def eyada_sa(s, p, at):
    doctor = s.among("d", 8, s.person)
    return {
        "رقم": at, "المريض": p.name, "الجوال": "05" + s.digits(8), "الطبيب": Holding(f"د. {doctor.name}", doctor.last),
        "القسم": s.one("الباطنية|الأطفال|العيون"), "الحالة": s.one("مؤكد|ملغي|منتظر"),
    }  # fmt: skip


@table("छात्र,अभिभावक,संपर्क", "कक्षा,माध्यम", "hi_IN")
def vidyalay_in(s, p, at):
    return {
        "क्रमांक": at, "छात्र": p.name, "अभिभावक": s.person().name, "संपर्क": "8" + s.digits(9),
        "कक्षा": s.one("छठी|सातवीं|आठवीं"), "माध्यम": s.one("हिंदी|अंग्रेज़ी"), "अंक": s.number(30, 100),
    }  # fmt: skip


@table("c2,c3,c4,c6", "c5,c7", "tr_TR")
def no_headers_tr(s, p, at):
    return {
        "c1": at, "c2": Holding(p.name.lower(), p.last.lower()), "c3": s.fake.ssn(), "c4": s.among("u", 9, s.person).login,
        "c5": s.one("kira|aidat|yakıt"), "c6": s.fake.iban(), "c7": s.one("Kadıköy|Çankaya|Konak|Nilüfer"),
    }  # fmt: skip


@table("documento", "tipo", "pt_BR")
def notas_xml_br(s, p, at):
    cpf = s.fake.cpf()
    text = f'<nota serie="1"><dest><xNome>{p.name}</xNome><CPF>{cpf}</CPF><fone>{(phone := "119" + s.digits(8))}</fone></dest></nota>'
    return {
        "id": at,
        "tipo": s.one("venda|devolução"),
        "documento": Holding(text, p.last, cpf, phone),
    }


@table("card,config,serialised", "source", "nl_NL")
def contacts_nl(s, p, at):
    other, third, secret = s.person(), s.person(), s.token(9)
    card = f"BEGIN:VCARD\nN:{p.last};{p.first}\nTEL;TYPE=CELL:{(phone := '+316' + s.digits(8))}\nEND:VCARD"
    config = f"---\nowner: {other.login}\nsmtp_password: {secret}\ntheme: {s.one('dark|light')}\n"
    serialised = f'a:1:{{s:4:"naam";s:{len(third.last.encode())}:"{third.last}";}}'
    return {
        "id": at, "source": s.one("import|sync|manual"), "card": Holding(card, p.last, phone),
        "config": Holding(config, other.login, secret), "serialised": Holding(serialised, third.last),
    }  # fmt: skip


@table("request,cookie,device,position", "verb,agent", "it_IT")
def tracking_it(s, p, at):
    mac, place, token = (
        s.fake.mac_address(),
        f"{s.number(41, 46, 6)},{s.number(8, 15, 6)}",
        s.token(22),
    )
    query = urlencode({"cognome": p.last, "mail": p.email, "cf": (code := s.fake.ssn())})
    return {
        "id": at, "verb": s.one("GET|POST"), "request": Holding(f"/iscrizione?{query}", p.last, p.login, code),
        "cookie": Holding(f"lang=it; sid={token}", token), "device": mac, "position": place,
        "agent": s.one("Mozilla Firefox|Google Chrome|Apple Safari"),
    }  # fmt: skip


@table("보낸이,대화,계좌", "채널", "ko_KR")
def chat_kr(s, p, at):
    sender, account = s.among("s", 30, s.person), f"110-{s.digits(3)}-{s.digits(6)}"
    return {
        "번호": at, "채널": s.one("일반|공지|문의"), "보낸이": sender.name, "계좌": account,
        "대화": Holding(f"{p.name}님 {s.one('확인 부탁드립니다|입금했습니다')} {p.phone}", p.last, p.phone),
    }  # fmt: skip


@table("changes,actor,plate", "entity,action", "sv_SE", size=240)
def audit_trail_se(s, p, at):
    actor, other = s.among("a", 3, s.person), s.person()
    changes = {
        "fält": "efternamn",
        "värden": [p.last, other.last],
        "pnr": int(number := "19" + s.fake.ssn().replace("-", "")),
    }
    return {
        "id": at, "entity": s.one("Kund|Avtal|Fordon"), "action": s.one("ändrad|skapad"),
        "actor": Holding(f"CORP\\{actor.login}", actor.login), "plate": s.fake.license_plate(),
        "changes": Holding(json.dumps(changes), p.last, other.last, number),
    }  # fmt: skip
