"""What a header, a table's name or a key in JSON suggests, in the commoner languages.

A label never keeps a rare word by itself. It finds what values alone cannot show, such as a weak
password, and tells a town from a surname.
"""

import re
from functools import lru_cache
from itertools import pairwise

from unseen.privacy.words import is_unspaced, label_words

_GOODS = "product|sku|film|movie|book|album|track|course|produkte?|producto|produit|товары?|商品"
OF_THINGS = frozenset(["thing", "place", "setting"])
# Each is a pattern for a whole word, folded, or for two words that are joined.
_MEANINGS = {
    "first_name": r"(first|given|fore|middle|f)name|first|vorname|prenom|imie|voornaam|fornamn"
    r"|fornavn|etunimi|jmeno|keresztnev|имя|отчество|名",
    "last_name": r"(last|sur|family|maiden|l)name|last|(nach|familien)name|apellidos?|cognome"
    r"|sobrenome|apelido|nazwisko|achternaam|efternamn|etternavn|sukunimi|prijmeni|soyadi?"
    r"|vezeteknev|фамилия|姓",
    "name": r"(full|display|real)name|nombrecompleto|nomecompleto|nomcomplet|adsoyad|hoten|фио"
    r"|氏名|姓名|名前|성명|이름",
    "any name": r"names?|\w*nam|nom|nombre|nome|naam|namn|navn|nimi|nama|isim|الاسم|नाम|ชื่อ",
    "user_name": r"(user|nick|screen)(name|nicename)|login|nick|handle|benutzername|логин"
    r"|(created|updated|modified|changed|approved)by|用户名",
    "email": r"e?mail|emailaddress|correo|courriel|epost|почта|メール|邮箱|이메일",
    "phone_number": r"(tele|cell|mobile)?phone|mobile?|fax|tel|telf|cell|msisdn|whatsapp|handy"
    r"|telefo+n\w*|movil|celular|cellulare|portable|puhelin|телефон|電話|电话|手机|携帯|전화|هاتف",
    "street_address": r"address|addr|street\w*|line|stras+e?|\w*anschrift|adres\w*|direccion"
    r"|domicilio|calle|endereco|rua|indirizzo|rue|ulica|ulice|straat|osoite|alamat|адрес|улица"
    r"|住所|地址|주소|العنوان",
    "postcode": r"post(al)?code|postal|zip(code)?|plz|postleitzahl|cep|codigopostal|codepostal"
    r"|kodpocztowy|индекс|郵便番号|邮编",
    "date_of_birth": r"birth\w*|dob|born|geb(urt|oorte)\w*|naissance|nacimiento|nascimento|nascita"
    r"|urodzenia|narozeni|fodel?s\w*|syntyma\w*|dogum|lahir|рождения|生年月日|出生|生日|생년월일",
    "coordinate": r"lat(itude)?|lon(g|gitude)?|lng",
    "ssn": r"ssn|nino|nhs|mrn|passport|dni|nif|cpf|bsn|pesel|\w*ausweis\w*|паспорт|снилс|身份证"
    r"|(security|national|tax|vat|licen[cs]e|account|identity|insurance|card)(id|no|number)",
    "password": r"pass(word|wd|code|phrase|wort)|pwd?|pin|cvv|contrasena|senha|motde|haslo"
    r"|wachtwoord|kennwort|losenord|salasana|sifre|пароль|パスワード|密码|비밀번호",
    "secret": r"secret|token|(api|access|session|private)(key|data)|hash|salt|otp|totp|answer",
    "text": r"comments?|notes?|body|message|bio|remarks?|feedback|review|subject|text|bemerkung\w*"
    r"|notiz\w*|observ\w+|comentarios?|commentaires?|uwagi|комментарий|備考|备注",
    "person": r"(author|buyer|client|contact|customer|driver|employee|guest|holder|manager|member"
    r"|owner|patient|person|recipient|sender|student|user|doctor|nurse|teacher|agent|referee"
    r"|applicant|assignee|reporter|payee|tenant|player|actor|admin|candidate|attendee|operator"
    r"|cliente|paciente|usuario|empleado|utente|utilisateur|medico|medecin|alumno|aluno)s?|staff"
    r"|people|rep|kunden?|\w*arbeiter|benutzer|patienten|a(e?r)zte?|lehrer|klanten|klant|klien\w+"
    r"|pracowni\w+|клиент\w*|сотрудник\w*|会員|顧客|客户|担当者",
    "place": r"city|town|village|county|state|province|region|country|district|borough|airport"
    r"|territory|neighbou?rhood|station|branch|store|location|origin|destination|ort|stadt|land|ville|pays"
    r"|ciudad|provincia|pais|cidade|citta|comune|miasto|plaats|город|страна|都道府県|城市",
    "goods": _GOODS,
    "thing": rf"{_GOODS}|item|article|brand|make|model|company|organi[sz]ation|vendor|supplier"
    r"|carrier|manufacturer|team|club|department|agency|title|job|breed|species|variety|genre"
    r"|project|order|invoice|ticket|receipt|shipment|tracking|transaction|version|build|commit"
    r"|checksum|ean|isbn|price|amount|total|salary|cents|balance|category|type|kind|class|group"
    r"|segment|code|slug|artikel|marke|firma|marca|marque|empresa|tipo|typ",
    "setting": r"status|role|permission|scope|plan|tier|level|priority|stage|currency|unit|size"
    r"|colou?r|locale|language|timezone|method|estado|statut|stato|rolle|tarif|статус|状態|状态",
    "id": r"id|no|nr|number|key|ref|uuid|guid",
    "key of a value": r"key|attribute|field|property|setting|option",
    "value": r"value|val|wert|valor|valeur",
}
_PATTERNS = {meaning: re.compile(pattern) for meaning, pattern in _MEANINGS.items()}
_UNSPACED_TERMS = {
    meaning: [term for term in pattern.split("|") if is_unspaced(term) and len(term) > 1]
    for meaning, pattern in _MEANINGS.items()
}


@lru_cache(4096)
def meanings_of(label: str) -> frozenset[str]:
    """
    >>> sorted(meanings_of("Customer Phone No"))
    ['id', 'person', 'phone_number']
    """
    words = label_words(label)
    # Beside other words, first, last and line mostly mean something else.
    terms = [word for word in words if len(words) == 1 or word not in ("first", "last", "line")]
    terms += map("".join, pairwise(words))
    return frozenset(
        meaning
        for meaning, pattern in _PATTERNS.items()
        if any(map(pattern.fullmatch, terms))
        or any(term in label for term in _UNSPACED_TERMS[meaning])
    )


def subject_of(table: str) -> frozenset[str]:
    """The meanings of the last word in a table's name, which says what each row is.

    >>> sorted(subject_of("shop_countries")), sorted(subject_of("project_leads"))
    (['place'], [])
    """
    last = "".join(label_words(table)[-1:])
    return meanings_of(last) | meanings_of(re.sub("ies$", "y", last).removesuffix("s"))
