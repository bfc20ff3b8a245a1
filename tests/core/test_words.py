"""Words in every script: for search, for word overlap, and for the hashes of what was forgotten."""

import unicodedata
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_core.changes.forgotten import Forgotten, Tombstone, tombstones
from memory_core.folder import words
from memory_core.folder.ranking import Corpus
from memory_core.folder.search import Query, Text
from memory_core.folder.snapshot import Note

# A query, a note that has it, and one that only has its letters or another word.
CASES = {
    "hindi": ("किताब", "यह किताब मेज़ पर है", "कुतुब मीनार की बात"),
    "hindi, a short word": ("पानी", "रोज़ पानी पियो", "पान और पीना"),
    "hindi, without its nukta": ("जरूरी", "टेस्ट ज़रूरी हैं", "जारी रखो"),
    "bengali": ("ভাষা", "বাংলা ভাষা লিখুন", "ভাত এবং ষাট"),
    "tamil": ("சோதனை", "முதலில் சோதனை செய்", "சாதனை புரிந்தார்"),
    "telugu": ("పరీక్ష", "ముందు పరీక్ష చేయండి", "పురుగు క్షమ"),
    "sinhala, with a joiner": ("ශ්රී", "ශ්\u200dරී ලංකා", "ශාලා රට"),
    "arabic, with vowels": ("كتاب", "هذا كِتَابٌ جديد", "هذا مكتب جديد"),
    "arabic, with its article": ("نشر", "لا تقم بالنشر يوم الجمعة", "نشاط يوم الجمعة"),
    "arabic, article in the query": ("الاختبار", "كل إختبار مهم", "كل خبر مهم"),
    "persian, on an arabic keyboard": ("كليد", "کلید در گاوصندوق است", "کلاه در خانه است"),
    "hebrew, with points": ("שלום", "אמור שָׁלוֹם לכולם", "אמור תודה לכולם"),
    "hebrew, with a prefix": ("בדיקה", "הרץ את הבדיקה קודם", "הרץ את הקוד קודם"),
    "thai": ("ฐานข้อมูล", "เราใช้ฐานข้อมูลใหม่ทุกวัน", "เขาไปตลาดเมื่อวานนี้"),
    "thai, with hidden breaks": ("ฐานข้อมูล", "ใช้\u200bฐาน\u200bข้อ\u200bมูล", "ไปตลาด"),
    "lao": ("ຂໍ້ມູນ", "ພວກເຮົາໃຊ້ຖານຂໍ້ມູນໃໝ່", "ລາວໄປຕະຫຼາດ"),
    "khmer": ("ទិន្នន័យ", "យើងប្រើមូលដ្ឋានទិន្នន័យថ្មី", "គាត់ទៅផ្សារ"),
    "burmese": ("စမ်းသပ်", "အရင်စမ်းသပ်ပါ", "သူစျေးသွားသည်"),
    "chinese": ("数据库", "我们的数据库是Postgres", "周五不要发布"),
    "chinese, a rare character": ("𠮷野", "去𠮷野家吃饭", "去田野里"),
    "japanese, half width": ("デプロイ", "金曜日はﾃﾞﾌﾟﾛｲしない", "金曜日はテストする"),
    "korean, with a particle": ("배포를", "금요일에는 배포가 없다", "금요일에는 회의가 없다"),
    "vietnamese": ("triển khai", "không triển khai thứ sáu", "không họp thứ sáu"),
    "turkish": ("istanbul", "Sunucu İstanbul'da", "Sunucu Ankara'da"),
    "russian": ("новый", "это новый сервер", "это старая база"),
}


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(("query", "right", "wrong"), CASES.values(), ids=CASES)
def test_a_word_finds_its_note_and_no_other(query, right, wrong, form):
    texts = [unicodedata.normalize(form, text) for text in (wrong, right)]
    assert [place for place, _ in Query(query).rank([Text(Note("n.md", text)) for text in texts])] == [1]
    assert Corpus(zip(["wrong", "right"], texts, strict=True)).search(query) == ["right"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("हिन्दी में लिखो।", ["हिन्दी", "में", "लिखो"]),
        ("cafe\u0301 ⚠️ time", ["café", "time"]),
        ("用pnpm安装。猫", ["用", "pnpm", "安装", "猫"]),
        ("ジョン・スミス", ["ジョ", "ョン", "スミ", "ミス"]),
        ("ใช้pnpmเสมอ", ["ใช้", "pnpm", "เสม", "มอ"]),
    ],
)
def test_where_words_end(text, expected):
    assert words.split(text) == expected


@given(st.text())
def test_decomposed_text_has_the_same_words(text):
    assert words.terms(unicodedata.normalize("NFD", text)) == words.terms(unicodedata.normalize("NFC", text))


@given(st.text(st.characters(max_codepoint=127)))
def test_english_is_cut_as_it_always_was(text):
    assert words.terms(text) == words.terms_as_first_cut(text) == words.terms(f"{text} —")


# As release 0.2.0 stored them.
STORED = {
    "सरवर का नया पता अगले महीने बदलकर लखनऊ शहर होगा": "29dccf 3a7f8e 3afa1a 731f32 b42b5a dc78d1 df0c83 f72e34",
    "เราจะย้ายฐานข้อมูลไปสิงคโปร์เดือนหน้า": "01d5ce 0f3cf2 155c69 738ee4 8c8074 a24655 b8d62d",
    "سننقل الخادم إلى القاهرة في الشهر القادم": "3ccf52 52d32b 8d7913 941e54 97fe3f d3f787 ea91ca",
    "נעביר את השרת לחיפה בחודש הבא": "0c1a7a 22ecc6 27d139 db0da5 e46265 fd2f4c",
    "下个月把数据库迁到新加坡": "00fd40 05da18 13bcc4 3b9321 43c0b6 43c4a2 5440f7 a9d414 d3854d d52b12 e5afd1",
    "Le serveur déménage à Orléans en février": "1f1a60 32a51a 3943e0 502d54 61098a dbd3a4",
}
AT = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize("fact", STORED)
def test_a_fact_stays_forgotten_whichever_release_hashed_it(fact):
    for stones in ([Tombstone(at=AT, words=STORED[fact].split())], tombstones(fact, AT)):
        assert Forgotten(stones).in_text(f"Some other note.\n{fact}") == "same"
        assert not any(Forgotten(stones).in_text(other) for other in STORED if other != fact)
