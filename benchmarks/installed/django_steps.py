"""What is asked of any Django application. Each function gives the names of its failures."""

import io

from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.test import Client


def failing(**steps):
    for name, step in steps.items():
        try:
            step()
        except (Exception, SystemExit) as error:
            yield f"{name}: {error!r:.150}"


def own_checks():
    return failing(
        check=lambda: call_command("check", stdout=io.StringIO()),
        migrations=lambda: call_command("migrate", check_unapplied=True),
    )


def as_administrator():
    client = Client(raise_request_exception=False)
    client.force_login(get_user_model().objects.create_superuser("judge", "judge@example.com", "x"))
    return client


def unserved(client, urls):
    statuses = {url: client.get(url, follow=True).status_code for url in urls}
    if bad := [f"{url} {status}" for url, status in statuses.items() if status != 200]:
        yield f"{len(bad)} of {len(statuses)} pages, as {bad[0]}"


def unsound(*trees):
    for tree in trees:
        if any(problems := tree.find_problems()):
            yield f"the tree of {tree.__name__}: {[len(own) for own in problems]}"
