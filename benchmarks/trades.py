"""Tables from other trades. Each set was run once before it had any say in what is learnt.

All data is random and the formulas are model-written. The same SQL makes a column and judges it.
"""

from datetime import date, datetime, timedelta

from benchmarks.judges import formula_cases

maker = formula_cases
computed, money, day, moment = maker.computed, maker.money, maker.day, maker.moment


def later(start, minutes):
    return str(datetime.fromisoformat(start) + timedelta(minutes=minutes))


def tenths(rng, low, high):
    return f"{rng.uniform(low, high):.1f}"


FIRST = {
    "electricity": computed(
        lambda r: dict(previous=(p := r.randint(1000, 90000)), current=p + int(r.lognormvariate(5.6, 0.6)), days=r.randint(28, 33)),
        bill=("0.46 * days + 0.21 * min(current - previous, 300) + 0.29 * max(current - previous - 300, 0)", 2)),
    "parking": computed(
        lambda r: dict(came=(m := moment(r)), went=later(m, r.randint(5, 700))),
        fee=("min(2.5 * ceil((strftime('%s', went) - strftime('%s', came)) / 3600.0), 20)", 2)),
    "dosing": computed(
        lambda r: dict(kg=tenths(r, 4, 110), per_kg=r.choice([5, 7.5, 10, 15]), doses=r.randint(1, 4)),
        single=("min(1.0 * kg * per_kg / doses, 500)", 0)),
    "body_surface": computed(
        lambda r: dict(cm=r.randint(140, 200), kg=tenths(r, 40, 130)),
        area=("sqrt(cm * kg / 3600.0)", 2)),
    "grain": computed(
        lambda r: dict(gross=r.randrange(18000, 40000, 20), tare=r.randrange(9000, 14000, 20), moisture=tenths(r, 11, 24)),
        dry=("(gross - tare) * (100 - moisture) / 86.0", 0)),
    "insurance": computed(
        lambda r: dict(loss=money(r, 1500), excess=r.choice([100, 250, 500]), cover=r.choice([0.8, 0.9, 1]), cap=r.choice([2500, 5000, 10000])),
        paid=("min(max(loss - excess, 0) * cover, cap)", 2)),
    "commission": computed(
        lambda r: dict(sold=money(r, 40000, 0.5), quota=r.randrange(20000, 70000, 5000)),
        bonus=("case when sold >= quota then 0.02 * quota + 0.05 * (sold - quota) else 0 end", 2)),
    "exchange": computed(
        lambda r: dict(sent=money(r, 400), rate=f"{r.uniform(0.7, 1.6):.4f}", charge=r.choice([0, 1.5, 3, 4.99])),
        received=("(sent - charge) * rate", 2)),
    "deposits": computed(
        lambda r: dict(amount=r.randrange(500, 90000, 50), percent=f"{r.uniform(0.5, 6):.2f}", years=r.randint(1, 10)),
        matured=("amount * pow(1 + percent / 100.0, years)", 2)),
    "depreciation": computed(
        lambda r: dict(cost=(c := r.randint(800, 60000)), salvage=r.randint(0, c // 5), life=r.choice([3, 5, 7, 10]), age=r.randint(0, 3)),
        book=("cost - 1.0 * (cost - salvage) * age / life", 2)),
    "courses": computed(
        lambda r: dict(essay=r.randint(30, 100), lab=r.randint(20, 100), exam=r.randint(10, 100)),
        mark=("0.25 * essay + 0.15 * lab + 0.6 * exam", 1),
        result="case when mark >= 70 then 'merit' when mark >= 45 and exam >= 35 then 'pass' else 'fail' end"),
    "warranties": computed(
        lambda r: dict(bought=str(date.fromisoformat(day(r)).replace(day=r.randint(1, 28))), months=r.choice([6, 12, 24, 36])),
        ends="date(bought, months || ' months', '-1 day')"),
    "machines": computed(
        lambda r: dict(planned=r.choice([420, 450, 480]), stopped=r.randint(0, 120), made=(m := r.randint(300, 900)), scrapped=r.randint(0, m // 10)),
        effective=("100.0 * (planned - stopped) / planned * (made - scrapped) / made", 1)),
    "adverts": computed(
        lambda r: dict(views=(v := r.randint(500, 90000)), clicks=r.choice([0, *(r.randint(1, v // 30) for _ in range(6))]), spend=money(r, 120)),
        per_click=("1.0 * spend / nullif(clicks, 0)", 2), per_thousand=("1000.0 * spend / views", 2)),
    "postage": computed(
        lambda r: dict(grams=int(r.lognormvariate(6, 0.9)) + 1, zone=r.choice(["home", "europe", "world"])),
        stamp=("case zone when 'home' then 1.1 when 'europe' then 2.4 else 3.3 end + 0.85 * ceil(grams / 250.0)", 2)),
    "tiles": computed(
        lambda r: dict(length=tenths(r, 1.5, 12), width=tenths(r, 1.5, 8), per_box=r.choice([1.08, 1.44, 2.16])),
        boxes="cast(ceil(1.1 * length * width / per_box - 1e-9) as integer)"),
    "triage": computed(
        lambda r: dict(pulse=r.randint(45, 150), pressure=r.randint(75, 180), heat=tenths(r, 35.2, 40.5), breaths=r.randint(9, 32)),
        points="(pulse > 110) + (pressure < 100) + (heat >= 38.5) + (breaths > 22)"),
    "car_hire": computed(
        lambda r: dict(taken=(d := day(r)), returned=str(date.fromisoformat(d) + timedelta(r.randint(1, 12))), daily=r.randint(25, 140), km=r.randint(20, 2500)),
        charge=("daily * (julianday(returned) - julianday(taken)) + 0.25 * max(km - 150 * (julianday(returned) - julianday(taken)), 0)", 2)),
    "tills": computed(
        lambda r: dict(food=money(r, 30), drink=money(r, 12), voucher=r.choice(["", "", "", "5.00", "10.00"])),
        due=("round((1.07 * food + 1.19 * drink - coalesce(voucher, 0)) * 20) / 20", 2)),
    "wind_chill": computed(
        lambda r: dict(celsius=tenths(r, -30, 9), kph=r.randint(5, 80)),
        feels=("13.12 + 0.6215 * celsius + (0.3965 * celsius - 11.37) * pow(kph, 0.16)", 1)),
}  # fmt: skip

SECOND = {
    "water": computed(
        lambda r: dict(opening=(p := r.randint(100, 9000)), closing=p + r.randint(4, 90), meter=r.choice(["small", "large"])),
        bill=("case meter when 'small' then 8.5 else 21 end + 1.87 * (closing - opening) + 0.9 * 2.35 * (closing - opening)", 2)),
    "royalties": computed(
        lambda r: dict(copies=int(r.lognormvariate(8, 1)), price=r.choice([8.99, 12.99, 14.5, 19.99, 24.95]), advance=r.randrange(0, 8000, 500)),
        owed=("max(price * (0.1 * min(copies, 5000) + 0.125 * max(copies - 5000, 0)) - advance, 0)", 2)),
    "fuel": computed(
        lambda r: dict(earlier=(b := r.randint(5000, 200000)), reading=b + r.randint(200, 900), litres=f"{r.uniform(20, 65):.2f}"),
        per_hundred=("100.0 * litres / (reading - earlier)", 1)),
    "dairy": computed(
        lambda r: dict(litres=r.randint(400, 9000), fat=f"{r.uniform(3.4, 4.9):.2f}", protein=f"{r.uniform(3, 3.8):.2f}", cells=r.randint(60, 480)),
        paid=("litres * (0.031 * fat + 0.062 * protein - case when cells > 300 then 0.02 else 0 end)", 2)),
    "printing": computed(
        lambda r: dict(pages=r.randint(2, 400), copies=r.randint(1, 60), sides=r.choice([1, 2])),
        sheets="copies * ((pages + sides - 1) / sides)"),
    "customs": computed(
        lambda r: dict(goods=money(r, 300), carriage=money(r, 25, 0.4), duty_rate=r.choice([0, 2.5, 4, 6.5, 12])),
        duty=("(goods + carriage) * duty_rate / 100.0", 2), vat=("0.21 * (goods + carriage + duty)", 2)),
    "leases": computed(
        lambda r: dict(rent=r.randrange(600, 3000, 5), moved_in=day(r)),
        first_rent=("rent * (31.0 - min(cast(strftime('%d', moved_in) as integer), 30)) / 30", 2)),
    "kidneys": computed(
        lambda r: dict(age=r.randint(20, 92), kg=tenths(r, 45, 120), creatinine=f"{r.uniform(0.5, 3):.2f}", sex=r.choice("FM")),
        clearance=("(140.0 - age) * kg / (72 * creatinine) * case sex when 'F' then 0.85 else 1 end", 1)),
    "brewing": computed(
        lambda r: dict(original=f"{r.uniform(1.035, 1.09):.3f}", final=f"{r.uniform(1.004, 1.02):.3f}", litres=r.randrange(200, 4000, 50)),
        strength=("131.25 * (original - final)", 1)),
    "pipes": computed(
        lambda r: dict(across=r.randint(20, 320), wall=tenths(r, 1.5, 9), metres=tenths(r, 1, 12)),
        kg=("0.02466 * (across - wall) * wall * metres", 2)),
    "loyalty": computed(
        lambda r: dict(spent=money(r, 60), tier=r.choice(["blue", "blue", "silver", "gold"])),
        points="cast(spent as integer) * case tier when 'gold' then 3 when 'silver' then 2 else 1 end"),
    "leagues": computed(
        lambda r: dict(won=r.randint(0, 25), drawn=r.randint(0, 12), lost=r.randint(1, 20), docked=r.choice([0] * 9 + [3, 6])),
        points="3 * won + drawn - docked", average=("1.0 * points / (won + drawn + lost)", 2)),
    "shifts": computed(
        lambda r: dict(began=(m := moment(r)), ended=later(m, r.randint(120, 720)), pause=r.choice([0, 15, 30, 45])),
        hours=("floor(((strftime('%s', ended) - strftime('%s', began)) / 60 - pause) / 15.0) / 4.0", 2)),
    "late_fees": computed(
        lambda r: dict(owed=money(r, 900), due=(d := day(r)), settled=str(date.fromisoformat(d) + timedelta(r.randint(-20, 90)))),
        interest=("owed * 0.08 * max(julianday(settled) - julianday(due), 0) / 365", 2)),
    "mortgages": computed(
        lambda r: dict(value=(v := r.randrange(120000, 900000, 1000)), loan=int(v * r.uniform(0.4, 0.98)), income=r.randrange(30000, 200000, 500)),
        verdict="case when loan > 0.9 * value or loan > 4.5 * income then 'refer' else 'accept' end"),
    "cloud": computed(
        lambda r: dict(cores=r.choice([2, 4, 8, 16, 32]), memory=r.choice([4, 8, 16, 64]), hours=r.randint(1, 744), egress=tenths(r, 0, 400)),
        cost=("hours * (0.0316 * cores + 0.0042 * memory) + 0.09 * max(egress - 100, 0)", 2)),
    "auctions": computed(
        lambda r: dict(hammer=int(r.lognormvariate(7.5, 1.3)) // 10 * 10 + 10, online=r.choice(["yes", "no"])),
        premium=("0.26 * min(hammer, 5000) + 0.2 * max(hammer - 5000, 0) + (online = 'yes') * 0.03 * hammer", 2)),
    "cables": computed(
        lambda r: dict(amps=tenths(r, 1, 63), metres=r.randint(3, 150), section=r.choice([1.5, 2.5, 4, 6, 10, 16])),
        volts=("2 * 0.0175 * metres * amps / section", 2), verdict="case when volts / 230.0 <= 0.03 then 'ok' else 'resize' end"),
    "surveys": computed(
        lambda r: dict(promoters=r.randint(5, 300), passives=r.randint(0, 150), detractors=r.randint(0, 120)),
        net=("100.0 * (promoters - detractors) / (promoters + passives + detractors)", 0)),
    "reordering": computed(
        lambda r: dict(demand=r.randint(200, 50000), setup=r.randrange(20, 300, 5), holding=f"{r.uniform(0.5, 12):.2f}"),
        lot=("sqrt(2.0 * demand * setup / holding)", 0)),
}  # fmt: skip

THIRD = {
    "scaffolding": computed(
        lambda r: dict(length=tenths(r, 3, 40), height=tenths(r, 2, 18), weeks=r.randint(1, 16)),
        hire=("length * height * (6.5 + 0.9 * max(weeks - 4, 0))", 2)),
    "brewing": computed(
        lambda r: dict(original=f"{r.uniform(1.035, 1.09):.3f}", final=f"{r.uniform(1.002, 1.02):.3f}", litres=r.randrange(200, 4000, 50)),
        strength=("131.25 * (original - final)", 1), duty=("0.2101 * strength * litres", 2)),
    "translation": computed(
        lambda r: dict(fresh=r.randint(50, 9000), fuzzy=r.randint(0, 3000), repeats=r.randint(0, 2000), rate=r.choice([0.08, 0.1, 0.12, 0.15])),
        quote=("max(rate * (fresh + 0.6 * fuzzy + 0.25 * repeats), 40)", 2)),
    "kennels": computed(
        lambda r: dict(came=(d := day(r)), left_on=str(date.fromisoformat(d) + timedelta(r.randint(1, 21))), size=r.choice(["small", "medium", "large"])),
        board=("(julianday(left_on) - julianday(came)) * case size when 'small' then 22 when 'medium' then 27.5 else 34 end", 2)),
    "solar": computed(
        lambda r: dict(made=tenths(r, 20, 900), used=tenths(r, 100, 800)),
        bill=("case when used > made then 0.28 * (used - made) else 0.07 * (used - made) end", 2)),
    "tiling": computed(
        lambda r: dict(length=tenths(r, 1, 12), width=tenths(r, 1, 9), per_box=r.choice([1.08, 1.44, 2.16])),
        boxes=("ceil(1.1 * length * width / per_box - 1e-9)", 0)),
    "royalties": computed(
        lambda r: dict(copies=int(r.lognormvariate(8, 1)), cover=r.choice([7.99, 9.99, 14.99, 24.99]), advance=r.randrange(0, 8000, 500)),
        owed=("max(0.1 * copies * cover - advance, 0)", 2)),
    "dairy": computed(
        lambda r: dict(litres=r.randint(800, 9000), fat=f"{r.uniform(3.4, 4.8):.2f}", protein=f"{r.uniform(3, 3.7):.2f}"),
        cheque=("litres * (0.042 * fat + 0.065 * protein)", 2)),
    "optics": computed(
        lambda r: dict(sphere=f"{r.randint(-32, 24) / 4:.2f}", cylinder=f"{r.randint(-12, 0) / 4:.2f}"),
        equivalent=("sphere + cylinder / 2.0", 3)),
    "rowing": computed(
        lambda r: dict(metres=r.choice([500, 1000, 2000, 5000]), pace=tenths(r, 88, 140)),
        seconds=("pace * metres / 500.0", 1), watts=("2.8 / pow(pace / 500.0, 3)", 0)),
    "toll": computed(
        lambda r: dict(km=r.randint(5, 600), axles=r.randint(2, 6), norm=r.choice(["clean", "older"])),
        toll=("km * case when axles >= 4 then 0.348 else 0.274 end * case norm when 'clean' then 1 else 1.25 end", 2)),
    "pawn": computed(
        lambda r: dict(grams=tenths(r, 1, 90), carat=r.choice([9, 14, 18, 22]), spot=money(r, 60, 0.1)),
        lent=("floor(0.6 * grams * carat / 24.0 * spot / 5) * 5", 0)),
    "nursery": computed(
        lambda r: dict(infants=r.randint(0, 12), toddlers=r.randint(0, 20), older=r.randint(0, 32)),
        staff=("ceil(infants / 3.0) + ceil(toddlers / 5.0) + ceil(older / 8.0)", 0)),
    "pledges": computed(
        lambda r: dict(gift=money(r, 40), declared=r.choice(["yes", "no"]), way=r.choice(["card", "cash", "transfer"])),
        reclaimed=("0.25 * gift * (declared = 'yes')", 2), fee=("case way when 'card' then 0.019 * gift + 0.2 else 0 end", 2)),
    "ferries": computed(
        lambda r: dict(adults=r.randint(1, 5), children=r.randint(0, 4), metres=r.choice(["", 4, 5, 6, 8])),
        fare=("19.5 * adults + 9.75 * children + 14 * ifnull(metres, 0)", 2)),
    "warranty": computed(
        lambda r: dict(sold=day(r), years=r.choice([1, 2, 3, 5]), claimed=day(r)),
        ends="date(sold, '+' || (365 * years) || ' days')", verdict="case when claimed between sold and ends then 'covered' else 'refused' end"),
    "hosting": computed(
        lambda r: dict(cores=r.choice([1, 2, 4, 8, 16]), memory=r.choice([2, 4, 8, 16, 64]), hours=r.randint(1, 744), sent=r.randint(0, 900)),
        invoice=("hours * (0.021 * cores + 0.003 * memory) + 0.09 * max(sent - 100, 0)", 2)),
    "fishing": computed(
        lambda r: dict(landed=r.randint(40, 5000), state=r.choice(["whole", "gutted", "filleted"]), quota=r.randrange(2000, 20000, 500)),
        live=("landed * case state when 'whole' then 1 when 'gutted' then 1.17 else 2.6 end", 0), remaining=("quota - live", 0)),
    "upholstery": computed(
        lambda r: dict(metres=tenths(r, 2, 25), cloth=money(r, 35, 0.4), hours=r.randint(2, 40)),
        estimate=("1.2 * (1.15 * metres * cloth + 38 * hours)", 2)),
    "ballots": computed(
        lambda r: dict(roll=(n := r.randint(400, 9000)), cast_votes=(c := int(n * r.uniform(0.3, 0.8))), spoilt=r.randint(0, c // 30)),
        turnout=("100.0 * cast_votes / roll", 1), quota=("floor((cast_votes - spoilt) / 4.0) + 1", 0)),
}  # fmt: skip

FOURTH = {
    "car_hire": computed(
        lambda r: dict(days=r.randint(1, 21), km=r.randint(20, 4200), band=r.choice(["mini", "saloon", "van"])),
        hire=("days * case band when 'mini' then 31 when 'saloon' then 48 else 66 end + 0.22 * max(km - 150 * days, 0)", 2)),
    "concrete": computed(
        lambda r: dict(length=tenths(r, 1, 15), width=tenths(r, 1, 8), depth=r.randrange(75, 325, 25)),
        cubic=("length * width * depth / 1000.0", 2), loads="cast(ceil(cubic / 6.0) as int)"),
    "motor_cover": computed(
        lambda r: dict(value=r.randrange(2000, 60000, 50), area=r.choice("ABCDE"), driver=r.randint(18, 80), clean_years=r.randint(0, 9)),
        premium=("value * 0.031 * case area when 'A' then 0.8 when 'B' then 0.95 when 'C' then 1.1 when 'D' then 1.3 else 1.6 end * iif(driver < 25, 1.75, 1) * (1 - 0.06 * min(clean_years, 5))", 2)),
    "laundry": computed(
        lambda r: dict(shirts=r.randint(0, 14), suits=r.randint(0, 4), duvets=r.randint(0, 3), express=r.choice(["no", "no", "yes"])),
        ticket=("(2.4 * shirts + 13.5 * suits + 19 * duvets) * iif(express = 'yes', 1.5, 1)", 2)),
    "grain": computed(
        lambda r: dict(gross=r.randrange(18000, 44000, 20), tare=r.randrange(9000, 15000, 20), moisture=tenths(r, 11, 22)),
        dry=("(gross - tare) * iif(moisture > 15, (100 - moisture) / 85.0, 1)", 0)),
    "gym": computed(
        lambda r: dict(lifted=r.randrange(40, 440, 5) / 2, repeats=r.randint(1, 12)),
        best=("lifted * (1 + repeats / 30.0)", 1)),
    "air_cargo": computed(
        lambda r: dict(kg=tenths(r, 2, 300), long=r.randint(20, 160), wide=r.randint(20, 110), high=r.randint(10, 110)),
        charged=("ceil(2 * max(kg, long * wide * high / 6000.0)) / 2.0", 1)),
    "pensions": computed(
        lambda r: dict(salary=r.randrange(9000, 95000, 10), percent=r.choice([3, 4, 5, 8])),
        paid_in=("max(min(salary, 50270) - 6240, 0) * percent / 1200.0", 2)),
    "telephony": computed(
        lambda r: dict(seconds=int(r.lognormvariate(4.7, 1)) + 1, tariff=r.choice(["local", "mobile", "abroad"])),
        cost=("0.15 + ceil(seconds / 60.0) * case tariff when 'local' then 0.04 when 'mobile' then 0.12 else 0.55 end", 2)),
    "blood_pressure": computed(
        lambda r: dict(upper=r.randint(95, 185), lower=r.randint(55, 94)),
        mean=("(upper + 2 * lower) / 3.0", 0), stage="case when upper >= 140 or lower >= 90 then 'two' when upper >= 130 or lower >= 80 then 'one' else 'normal' end"),
    "timber": computed(
        lambda r: dict(girth=r.randint(60, 260), metres=tenths(r, 2.4, 9)),
        volume=("pow(girth / 400.0, 2) * metres", 3)),
    "advertising": computed(
        lambda r: dict(shown=(n := r.randint(2000, 900000)), clicks=1 + int(n * r.uniform(0.001, 0.04)), spent=money(r, 900)),
        rate=("100.0 * clicks / shown", 2), per_click=("spent / clicks", 3)),
    "leasing": computed(
        lambda r: dict(cost=r.randrange(15000, 70000, 100), residual=r.randrange(5000, 14000, 100), months=r.choice([24, 36, 48]), factor=f"{r.uniform(0.001, 0.004):.5f}"),
        monthly=("1.0 * (cost - residual) / months + (cost + residual) * factor", 2)),
    "golf": computed(
        lambda r: dict(strokes=r.randint(68, 112), rating=tenths(r, 66, 76), slope=r.randint(105, 150)),
        differential=("(strokes - rating) * 113.0 / slope", 1)),
    "nights_away": computed(
        lambda r: dict(left_at=(m := moment(r)), back_at=later(m, r.randint(200, 7000))),
        allowance=("28 * ((strftime('%s', back_at) - strftime('%s', left_at)) / 86400) + 14 * ((strftime('%s', back_at) - strftime('%s', left_at)) % 86400 >= 28800)", 0)),
    "catering": computed(
        lambda r: dict(guests=r.randint(10, 320), menu=r.choice([24.5, 38, 52])),
        waiters="(guests + 14) / 15", quote=("guests * menu + 120 * waiters", 2)),
    "bonds": computed(
        lambda r: dict(face=r.randrange(1000, 250000, 1000), coupon=r.randint(4, 56) / 8, last_paid=(d := day(r)), sold=str(date.fromisoformat(d) + timedelta(r.randint(1, 180)))),
        accrued=("face * coupon / 100.0 * (julianday(sold) - julianday(last_paid)) / 360", 2)),
    "water": computed(
        lambda r: dict(cubic=r.randint(1, 70), people=r.randint(1, 6)),
        bill=("8.5 + 1.2 * min(cubic, 4 * people) + 2.9 * max(cubic - 4 * people, 0)", 2)),
    "diving": computed(
        lambda r: dict(oxygen=r.randint(21, 40), metres=tenths(r, 5, 42)),
        pressure=("oxygen / 100.0 * (1 + metres / 10.0)", 2), verdict="case when pressure > 1.4 then 'unsafe' else 'safe' end"),
    "removals": computed(
        lambda r: dict(volume=r.randint(5, 90), floor=r.randint(0, 7), lift=r.choice(["yes", "no"]), km=r.randint(2, 500)),
        quote=("volume * (18 + iif(lift = 'no', 2.5 * floor, 0)) + 1.4 * km", 2)),
}  # fmt: skip
