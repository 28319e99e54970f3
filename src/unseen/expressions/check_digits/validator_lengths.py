"""The modules of python-stdnum that test a check digit, by the length of what they take.

Lengths count letters and digits. Knowing them saves importing some 180 modules for every column.
"""

ANY_LENGTH = (
    "luhn iban iso11649 vatin eu.vat verhoeff damm iso7064.mod_97_10 iso7064.mod_11_2 "
    "iso7064.mod_11_10 iso7064.mod_37_2 iso7064.mod_37_36"
)
BY_LENGTH = {
    5: "casrn gt.nit il.idnr nl.bsn py.ruc ro.cf ro.cui",
    6: "casrn gt.nit il.idnr it.aic nl.bsn py.ruc ro.cf ro.cui",
    7: (
        "casrn eu.ecnumber gb.sedol gt.nit il.idnr imo nl.bsn no.kontonr py.ruc ro.cf ro.cui "
        "si.maticna sn.ninea "
    ),
    8: (
        "au.tfn casrn cl.rut co.nit cz.dic dk.cvr ean ee.registrikood fi.alv fi.ytunnus gr.vat "
        "gt.nit hu.anum ie.pps ie.vat il.idnr issn lu.tva me.pib mt.vat nl.bsn nz.ird pe.cui "
        "py.ruc ro.cf ro.cui si.ddv tw.ubn ua.edrpou "
    ),
    9: (
        "at.tin at.uid au.acn au.tfn az.voen be.vat bg.vat by.unp ca.bn ca.sin casrn ch.uid "
        "cl.rut co.nit cusip cy.vat cz.dic cz.rc de.vat do.rnc ee.kmkr es.cif es.dni es.nie "
        "es.nif fr.siren gb.vat gn.nifp gr.vat gt.nit ie.pps ie.vat il.hp il.idnr isbn it.aic "
        "lt.pvm mz.nuit nl.bsn nl.onderwijsnummer no.orgnr nz.ird pe.cui pl.regon pt.nif py.ruc "
        "ro.cf ro.cui rs.pib sg.uen sk.rc sn.ninea us.rtn "
    ),
    10: (
        "at.vnr az.voen be.vat bg.egn bg.pnf bg.vat ca.bc_phn casrn co.nit cz.dic cz.rc dk.cvr "
        "ec.ci fi.alv gb.nhs gb.utr gt.nit hu.anum ie.vat imo in_.epic is_.kennitala isbn ismn "
        "lu.tva mt.vat nz.ird pl.nip ro.cf ro.cui ru.inn se.orgnr se.personnummer sg.uen si.ddv "
        "si.maticna sk.dph sk.rc sn.ninea tr.vkn ua.rntrc ve.rif vn.mst za.tin "
    ),
    11: (
        "ar.cuit at.uid au.abn be.bis be.nn be.ssn be.vat bg.vat br.cpf cl.rut co.nit cy.vat "
        "de.idnr de.vat do.cedula ee.ik ee.kmkr es.nif fi.hetu fr.tva gb.vat gh.tin gr.amka "
        "gr.vat gt.nit hr.oib ie.vat iso6346 it.codicefiscale it.iva lt.asmens lv.pvn mc.tva "
        "no.fodselsnummer no.kontonr pe.ruc pl.pesel pt.nif tr.tckimlik "
    ),
    12: (
        "pt.cc be.eid be.ogm_vcs ch.uid co.nit ean eu.banknote figi gb.vat gt.nit in_.aadhaar isin "
        "jp.in_ lt.pvm nl.btw no.mva pl.nip ru.inn se.personnummer se.vat sk.dph uy.rut "
    ),
    13: (
        "ch.ssn co.nit ean ec.ruc fr.nif fr.tva gb.upn gt.nit hr.oib isbn ismn it.iva jp.cn "
        "kr.rrn lv.pvn mc.tva md.idno mk.edb ro.cf ro.cnp ru.ogrn si.emso th.moa th.pin vn.mst "
        "za.idnr "
    ),
    14: (
        "br.cnpj co.nit ean fr.siret imei lt.pvm meid nl.btw no.mva pl.regon ro.onrc se.vat "
        "sv.nit uy.rut "
    ),
    15: (
        "ca.bn ch.vat co.nit fr.nir id.npwp imei in_.gstin ma.ice meid mk.edb nz.bankaccount "
        "ru.ogrn "
    ),
    16: "co.nit eu.eic id.npwp imei in_.vid isan isni it.codicefiscale nz.bankaccount sv.nit",
    17: "isan",
    18: "cn.ric cn.uscc grid meid mx.curp",
    19: "meid",
    20: "es.ccc es.cups lei es.referenciacatastral",
    22: "ar.cbu es.cups",
    24: "isan",
    25: "isan",
    26: "isan",
    27: "isan",
    28: "isan",
    29: "isan",
    30: "isan",
    31: "isan",
    32: "isan",
    33: "isan",
    34: "bitcoin isan",
    35: "isan",
    42: "bitcoin",
}
