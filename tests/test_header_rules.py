"""The rules that tell a header from data, each with a file that needs it."""

import pytest

from eigenflow import EigenflowError
from eigenflow.reading.layout.finding import joined_levels
from eigenflow.reading.layout.header_rows import is_header, rows_under_header

ASKS = "asks"


def rows(text):
    return [line.split(",") for line in text.split(" / ")]


def lines(pattern, count=12):
    """Rows from a pattern: {n} counts them, and {a} and {b} are digits in no order."""
    return " / ".join(pattern.format(n=n + 1, a=3 * n % 7, b=n * n % 5) for n in range(count))


def cells(*values):
    return ",".join(map(str, values))


def verdict(rule, *arguments):
    try:
        return rule(*arguments)
    except EigenflowError:
        return ASKS


SAMPLES = lines("s{n},{a}.5,{b}.25")
TOWNS = "Oslo,1.5,9.2,4.1 / Bern,7.5,0.5,3.3 / Rome,3.5,2.5,8.6"
NUMBERS = lines("{a}.5,{b}.25,{a}.75")
ANSWERS = " / ".join(["yes,no", "no,no", "no,yes"] * 5)
RISING = [1.5, 2.1, 2.4, 3.9, 4.2, 5.5, 5.8, 7.1, 8.8, 9.3, 9.9]
UNORDERED = cells(*RISING[::2], *RISING[1::2])

FIRST_ROWS = {
    "words alone in the file": ("a,b", True),
    "numbers alone in the file": ("1,2,NA", False),
    "a word above numbers": (f"age,2.5,1.5 / {NUMBERS}", True),
    "percentages above plain numbers": (f"10%,50%,90% / {NUMBERS}", True),
    "a gap above numbers": (f"NA,2.5,1.5 / {NUMBERS}", False),
    "a remark above an empty column": ("5.1,3.5,4.2,redone / 4.9,3.1,4.4, / 4.7,3.2,4.1,", False),
    "an empty corner above names": (f",2.5,1.5,3.5 / {TOWNS}", True),
    "an empty corner above row numbers": (f",2.5,1.5 / {lines('{n},{a}.5,{b}.5')}", True),
    "an empty cell above measurements": (f",2.5,1.5 / {NUMBERS}", False),
    "a name like those below": (f"s0,3,7 / {SAMPLES}", False),
    "words above other words": (f"smokes,drinks / {ANSWERS}", True),
    "answers that come again": (f"yes,no / {ANSWERS}", False),
    "prices": ("tea,$3,$4 / milk,$1,$2 / rice,$5,$6", False),
    "questions named like an answer": (
        "cat,dog,fish,bird,age,sex,town / cat,dog,fish,bird,old,f,Oslo / no,no,no,no,young,m,Bern",
        True,
    ),
    "answers that repeat in the row": (
        "Al,Oslo,cook,y,y,n,n / Bo,Bern,vet,y,n,n,y / Cy,Rome,nurse,n,y,y,n",
        False,
    ),
    "distinct answers": ("Al,red,tea / Bo,red,milk / Cy,blue,tea", False),
    "a few new words beside a long ranking": (
        f"Al,Oslo,cook,{cells(*'abcdefghij')} / Bo,Bern,vet,{cells(*'abcdefghij')}",
        False,
    ),
    "columns counted from 0": (f"0,1,2 / {NUMBERS}", True),
    "columns counted from 1": (f"town,1,2,3 / {TOWNS}", True),
    "rising numbers without a word": (f"1,2,3 / {NUMBERS}", ASKS),
    "from 1 with jumps": (f"Riga,1,4,9 / {TOWNS}", ASKS),
    "up to the count with jumps": (f"Riga,0,2,3 / {TOWNS}", ASKS),
    "wavelengths above the values": (f"plant,450,520,680 / {TOWNS}", True),
    "falling wavenumbers": (f"plant,1650,1540,1240 / {TOWNS}", True),
    "doses below the values": (f"plant,0.01,0.03,0.1 / {TOWNS}", True),
    "codes above words": ("town,101,205 / Oslo,low,high / Bern,high,low", True),
    "years among the values": ("town,1990,2000 / Oslo,1500,2500 / Bern,3100,900", ASKS),
    "a sample that starts like years": (
        "teak,1950.3,2710.8,3100.2 / oak,1500.1,2500.9,2900.4 / ash,2100.5,2600.2,3300.7",
        False,
    ),
    "an extreme sample that rises like the others": (
        "China,1180,1295,1370 / USA,250,282,309",
        ASKS,
    ),
    "large values that are no years": ("Riga,2600,2900 / Oslo,1500,2500 / Bern,3100,900", ASKS),
    "even steps": ("hour,2,4,6,8,10 / Oslo,1,9,4,7,3 / Bern,7,2,3,11,5", True),
    "a few even steps": (f"Riga,2,4,6 / {TOWNS}", ASKS),
    "a few uneven steps": ("Riga,2,3,6,7,10 / Oslo,1,9,4,7,3 / Bern,7,2,3,11,5", ASKS),
    "many in order": (f"time,{cells(*RISING)} / Oslo,{UNORDERED}", True),
    "many in order, like the samples": (f"Riga,{cells(*RISING)} / Oslo,{cells(*RISING)}", False),
    "many in order, above a sample with gaps": (
        f"time,{cells(*RISING)} / Oslo,{UNORDERED} / Bern,1.5,2.5{',' * 9}",
        True,
    ),
    "four fractions in order": ("1.5,2.1,2.4,3.9 / 2.2,1.3,4.1,0.5", ASKS),
    "three fractions in order": (f"1.5,2.1,2.4 / {NUMBERS}", False),
    "large values in no order": (f"Riga,12.5,19.5,11.5 / {TOWNS}", False),
    "whole numbers in no order": (f"5,2,4 / {NUMBERS}", False),
    "numbers that repeat": (f"Riga,5,2,5 / {TOWNS}", False),
    "codes beside a word": (f"town,5,2,4 / {TOWNS}", ASKS),
    "a sample with a class": ("Waverley,2.5,1.5,3.5,west / Oslo,1.5,9.2,4.1,north", False),
    "a word above numbered names": (f"site,2.5,1.5 / {SAMPLES}", ASKS),
    "a word above classes": (f"2.5,1.5,kind / {lines('{a}.5,{b}.5,setosa')}", ASKS),
    "a class that comes again only far below": (
        f"2.5,1.5,virginica / {lines('{a}.5,{b}.5,setosa', 30)} / 1.5,2.5,virginica",
        False,
    ),
    "numbers unlike their columns": (f"450.5,320.5,680.5 / {NUMBERS}", ASKS),
}


@pytest.mark.parametrize("text, expected", FIRST_ROWS.values(), ids=FIRST_ROWS)
def test_the_first_row_is_names_or_data(text, expected):
    first, *body = rows(text)
    assert verdict(is_header, first, body) == expected


QUESTIONS = "Do you smoke?,Do you drink?"
UNDER_HEADERS = {
    "nothing": (SAMPLES, 0),
    "units": (f"unit,mg,kg / {SAMPLES}", 1),
    "units and types": (f"unit,mg,kg / type,real,real / {SAMPLES}", 2),
    "units without a column of names": (f"mg,kg,cm / {NUMBERS}", 1),
    "units above dressed numbers": (f"unit,USD,mg / {lines('s{n},${a},<{b}')}", 1),
    "units above recoded answers": (f"y/n,y/n / {lines('Agree,Disagree')}", 1),
    "units above a column that ends early": (
        f"unit,mg / {lines('s{n},{a}')} / {lines('t{n},', 20)}",
        1,
    ),
    "a name with a digit that is unlike the samples'": (f"row 2,mg,kg / {SAMPLES}", 1),
    "units beside a dash that comes again": (f"-,mg,kg / {SAMPLES} / -,1.5,2.5", 1),
    "a unit missing, like a later value": (f"unit,mg,- / {SAMPLES} / s13,1.5,-", 1),
    "dashes for no unit": (f",-,- / {SAMPLES}", 1),
    "dashes beside a word": (f"unit,-,- / {SAMPLES}", 1),
    "the index's name": (f",mean,sd / town,, / {lines('Oslo,{a},{b}')}", 2),
    "years, then the index's name": (f"year,2019,2020 / site,, / {SAMPLES}", 2),
    "years without a name": (f",2019,2020 / {SAMPLES}", ASKS),
    "an extreme sample": (f"s0,2019,2020 / {SAMPLES}", 0),
    "an extreme sample, one of several unnamed": (f",2019,2020 / {SAMPLES} / ,1.5,2.5", 0),
    "an extreme sample above a sample of gaps": (f"s0,2019,2020 / s13,, / {SAMPLES}", 0),
    "an extreme sample above an unnamed row of gaps": (
        f"s0,2019,2020,north / ,,,north / {lines('s{n},{a}.5,{b}.5,south')}",
        0,
    ),
    "an extreme sample among words": (f"Alaska,2019,2020 / {lines('Ohio,{a},{b}')}", 0),
    "an extreme sample with a gap, without names": (f",2019,2020 / {NUMBERS}", 0),
    "an extreme unnamed sample below gaps": (f"s0,NA,NA / ,2019,2020 / {SAMPLES}", 0),
    "an ordinary unnamed sample": (f",1.5,2.5 / {SAMPLES}", 0),
    "a sample of words, named like the others": (f"s0,lost,lost / {SAMPLES}", 0),
    "a sample of words that come again": (f"Oslo,lost,lost / {SAMPLES} / Bern,lost,2.5", 0),
    "a later sample of words": (f"s0,1.5,2.5 / blank,lost,lost / {SAMPLES}", 0),
    "a sample of gaps": (f"blank,NA,NA / {SAMPLES}", 0),
    "a sample of dashes, without names": (f",-,- / {NUMBERS}", 0),
    "an unnamed sample of empty cells": (f",,,south / {lines('s{n},{a},{b},south')}", 0),
    "types and flags": (f"s,c,c,d / meta,,,class / {lines('s{n},{a},{b},south')}", 2),
    "flags without names": (f"c,c,d / ,,class / {lines('{a},{b},south')}", 2),
    "types and flags above words": (f"d,d,d,d / ,,,class / {lines('y,n,y,south')}", 2),
    "an empty sample among words": (f"Riga,,, / {TOWNS}", 0),
    "an empty sample with a code of its own": (f"QC-1,, / {SAMPLES}", 0),
    "a sample of dashes below units": (f"unit,mg,kg,cm / Riga,-,-,- / {TOWNS}", 1),
    "a unit that is a recoded word": (f"unit,mg,none / {SAMPLES}", 1),
    "units above many samples of gaps": (f"unit,mg,kg / {lines('blank,NA,NA', 7)} / {SAMPLES}", 1),
    "an empty sample below many of gaps": (f"{lines('blank,NA,NA', 6)} / blank,, / {SAMPLES}", 0),
    "a last answer that is not recoded": ("none / none / none / none / mild", 0),
    "questions": (f"{QUESTIONS} / {ANSWERS}", 1),
    "statements": (f"I smoke on most days,I drink on most days / {ANSWERS}", 1),
    "rare short answers": (f"maybe,never / {ANSWERS}", 0),
    "one long answer": (f"only on special occasions,no / {ANSWERS}", 0),
    "a short row of one long answer": (f"only on special occasions / {ANSWERS}", 0),
    "a long answer in the only question": (f"Al,only on special occasions / {lines('p{n},no')}", 0),
    "questions beside an unlabelled remark": (
        f"{QUESTIONS}, / {lines('yes,no,remark {n}')} / no,no,",
        1,
    ),
}


@pytest.mark.parametrize("text, expected", UNDER_HEADERS.values(), ids=UNDER_HEADERS)
def test_rows_under_the_header_are_counted(text, expected):
    assert verdict(rows_under_header, rows(text), {"agree", "disagree", "none"}) == expected


@pytest.mark.parametrize(
    "text, names",
    [
        ("id,mass,size / ,kg,cm", "id,mass,size"),
        (",mass,size / site,kg,cm", ",mass,size"),
        ("id,mass,mass / code,mean,sd", "id,mass mean,mass sd"),
        ("id,mass,, / ,mean,sd,", "id,mass mean,mass sd,"),
        (",mass,mass / site,mean,sd", "site,mass mean,mass sd"),
    ],
)
def test_a_name_over_several_columns_gets_their_lower_cells(text, names):
    assert joined_levels(rows(text)) == names.split(",")
