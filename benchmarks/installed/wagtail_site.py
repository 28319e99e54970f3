"""A site from `wagtail start`, with articles: `python -P wagtail_site.py migrate|seed|judge DB`."""

import os
import runpy
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path
from random import Random

import django
from django.apps import apps
from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.management import call_command
from faker import Faker

MODELS = """
from django.db import models
from wagtail.fields import RichTextField

class SectionPage(Page):
    template = "base.html"

class ArticlePage(Page):
    template = "base.html"
    day = models.DateField()
    body = RichTextField()
    content_panels = [*Page.content_panels, "day", "body"]
"""

if is_new := not Path("mysite").exists():
    subprocess.run(
        [sys.executable, "-m", "wagtail.bin.wagtail", "start", "mysite"],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    with Path("mysite/home/models.py").open("a") as file:
        file.write(MODELS)
sys.path.insert(0, "mysite")
os.environ["DJANGO_SETTINGS_MODULE"] = "mysite.settings.dev"
settings.DATABASES["default"]["NAME"] = sys.argv[2]
settings.LOGGING_CONFIG = None
django.setup()
if is_new:
    call_command("makemigrations", "home", verbosity=0)
Page, Site = (apps.get_model("wagtailcore", name) for name in ("Page", "Site"))
Section, Article = (apps.get_model("home", name) for name in ("SectionPage", "ArticlePage"))


def seed():
    rng, fake = Random(0), Faker()
    fake.seed_instance(0)
    users = [
        get_user_model().objects.create(
            username=fake.unique.user_name(),
            email=fake.email(),
            first_name=fake.first_name(),
            last_name=fake.last_name(),
        )
        for _ in range(15)
    ]

    def add(parent, page):
        parent.add_child(instance=page)
        for _ in range(rng.randint(1, 2)):
            revision = page.save_revision(user=page.owner, log_action=True)
        if rng.random() < 0.85 or isinstance(page, Section):
            revision.publish(user=page.owner, skip_permission_checks=True)
        return Page.objects.get(id=page.id)

    home = Site.objects.get().root_page
    for _ in range(5):
        section = add(home, Section(title=fake.unique.word().title(), owner=users[0], live=False))
        for _ in range(rng.randint(5, 15)):
            day, body = (
                date(2024, 1, 1) + timedelta(rng.randrange(600)),
                f"<p>{fake.paragraph()}</p>",
            )
            title = fake.sentence(4).rstrip(".")
            add(
                section,
                Article(title=title, day=day, body=body, owner=rng.choice(users), live=False),
            )


def judge(failing, own_checks, as_administrator, unserved, unsound, **_):
    pages = Page.objects.filter(depth__gt=1)
    urls = [
        "/admin/",
        "/admin/pages/",
        "/admin/users/",
        "/admin/reports/site-history/",
        "/search/?query=a",
    ]
    for page in pages.order_by("-id")[:15]:
        urls += (f"/admin/pages/{page.id}/{own}" for own in ("", "edit/", "history/"))

    def save():
        page = Site.objects.get().root_page.add_child(
            instance=Article(title="New one", day=date.today(), body="x")
        )
        page.save_revision().publish()

    client = as_administrator()
    yield from own_checks()
    yield from unsound(Page)
    yield from unserved(client, [page.url for page in pages.live()])
    yield from unserved(client, urls)
    yield from failing(page=save)


if sys.argv[1] == "judge":
    print("; ".join(judge(**runpy.run_path(Path(__file__).with_name("django_steps.py")))))
else:
    call_command("migrate", verbosity=0)
    if sys.argv[1] == "seed":
        seed()
