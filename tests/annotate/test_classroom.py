"""One link for a room of students, and the page on the projector."""

from urllib.parse import urlsplit

import pytest
from django.test import Client

from annotate.results.progress import progress_of
from evalsite.errors import UserError
from tests.annotate.cast import Person, do, exported, response_rows
from tests.annotate.test_running import CONSENT, QUESTION, START, crowd_link, fluent


def class_link(study, **options):
    return urlsplit(do("study class", study.name, **options).message.split()[0]).path


def enter(link, name, client=None):
    client = client or Client()
    client.get(link)
    return Person(client.post(link, {"participant": name}).url, client)


def test_students_join_by_name_and_the_projector_shows_who_has_finished(lab, signed_in):
    study = lab.study(1, judgments="all")
    link = class_link(study)
    quick, slow = enter(link, " 山田　太郎 ").finish(), enter(link, "ｓ０１").finish(1)
    assert "All done" in quick.page and "code" not in quick.page and slow.judgment
    assert {row["rater"] for row in exported(study, real_names=True)} == {"山田 太郎", "s01"}
    assert progress_of(study).rating_now == 1
    shown = signed_in("member").get("/studies/pilot/class/").text
    assert link in shown and "1 of 2 have finished" in shown and "Phones cannot reach" in shown
    assert '<li class="done"><bdi>山田 太郎' in shown and "s01</bdi> <small>1/4" in shown
    assert quick.path not in shown and "Reply" not in shown


def test_a_second_scan_leads_back_and_a_shared_phone_takes_another_name(lab):
    link = class_link(lab.study(1, judgments="all"))
    first = enter(link, "佐藤")
    assert 'value="佐藤"' in first.client.get(link).text
    assert enter(link, "鈴木", first.client).path != first.path == enter(link, "佐藤", first.client).path


@pytest.mark.parametrize(
    ("name", "advice"),
    [("佐藤", "add something"), ("　", "Please enter a name"), ("a\0", "Please enter a name")],
)
def test_a_taken_or_unusable_name_is_asked_for_again(lab, name, advice):
    study = lab.study(1)
    link, client = class_link(study), Client()
    first = enter(link, "佐藤")
    client.get(link)
    reply = client.post(link, {"participant": name})
    assert advice in reply.text and "<form" in reply.text and first.path.encode() not in reply.serialize()
    assert study.annotators.count() == 1


def test_the_language_chosen_when_joining_stays(lab):
    link, client = class_link(lab.study(1)), Client()
    client.get(link)
    assert '<html lang="ja">' in client.post(link + "?lang=ja", {"participant": "a"}, follow=True).text


def test_the_class_cannot_see_who_declined(lab, signed_in):
    link = class_link(lab.study(1, START + CONSENT + QUESTION))
    enter(link, "a").post(do="before-decline")
    (willing := enter(link, "b")).post(do="before-agree")
    willing.finish(choose=fluent)
    shown = signed_in("member").get("/studies/pilot/class/").text
    assert all(f'<li class="done"><bdi>{name}</bdi> <small>✓</small>' in shown for name in "ab")


def test_the_code_is_of_the_link_and_no_viewer_gets_it(lab, signed_in, settings):
    import segno

    settings.PUBLIC_URL = "http://192.0.2.7:8000"
    link = class_link(lab.study(1))
    person, teacher = enter(link, "a"), signed_in("member")
    for path, query in ((link, "?code"), (person.path, "?code&annotator=A001")):
        segno.make(settings.PUBLIC_URL + path, error="l").save(lab.folder / "code.png", scale=24)
        assert teacher.get("/studies/pilot/class/" + query).content == (lab.folder / "code.png").read_bytes()
    assert "Phones cannot reach" not in teacher.get("/studies/pilot/class/").text
    assert teacher.get("/studies/pilot/class/?annotator=nobody").status_code == 404
    assert signed_in("viewer").get("/studies/pilot/class/?code").status_code == 403


def test_an_open_link_changes_its_kind_only_until_somebody_joins(lab):
    study = lab.study(1)
    unused, link = crowd_link(study), class_link(study)
    assert Client().get(unused).status_code == 404 and class_link(study) == link
    enter(link, "a")
    with pytest.raises(UserError, match="joined pilot by its class link"):
        crowd_link(study)
    assert class_link(study, renew=True) != link


def test_the_questionnaire_draws_only_conversations_that_got_an_emoticon(lab):
    rows = [
        {"dialogue": number, "system": system, "text": f"{number}時です{face * (number < 2)}"}
        for number in range(12)
        for system, face in (("plain", ""), ("smiling", "(^^)"))
    ]
    study = lab.study(rows, "emoticon-questionnaire", posts=2)
    assert (study.details["items"], study.details["identical"]) == (2, 0)
    assert "had the same text from every system" in lab.said


@pytest.mark.parametrize("face", ["(^_^)", "ヽ(｀Д´)ノ", "＼(^o^)／", "｡ﾟ(ﾟ´Д｀ﾟ)ﾟ｡", "((((;ﾟДﾟ))))", "Σ(ﾟДﾟ)!!"])
def test_an_emoticon_is_kept_on_one_line(lab, face):
    rows = [row | {"response": f"そうですね{face}"} for row in response_rows(1, "a")]
    student = enter(class_link(lab.study(rows)), "a")
    assert f'そうですね<span class="face">{face}</span></p>' in student.open().text
