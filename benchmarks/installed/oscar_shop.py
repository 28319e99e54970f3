"""An Oscar shop: `python -P oscar_shop.py migrate|judge DATABASE`."""

import runpy
import sys
from pathlib import Path

import django
import oscar
from django.apps import apps
from django.conf import settings
from django.contrib import admin
from django.core.management import call_command
from django.urls import include, path
from oscar import defaults

PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "oscar.apps.search.context_processors.search_form",
    "oscar.core.context_processors.metadata",
]
settings.configure(
    **{name: value for name, value in vars(defaults).items() if name.startswith("OSCAR")},
    SECRET_KEY="benchmark",
    ALLOWED_HOSTS=["*"],
    SITE_ID=1,
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    STATIC_URL="/static/",
    MEDIA_URL="/media/",
    MEDIA_ROOT="media",
    ROOT_URLCONF=__name__,
    LOGGING_CONFIG=None,
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": sys.argv[2]}},
    INSTALLED_APPS=[*oscar.INSTALLED_APPS, "sorl.thumbnail"],
    HAYSTACK_CONNECTIONS={"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}},
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        "oscar.apps.basket.middleware.BasketMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": PROCESSORS},
        }
    ],
)
django.setup()
urlpatterns = [
    path("i18n/", include("django.conf.urls.i18n")),
    path("admin/", admin.site.urls),
    path("", include(apps.get_app_config("oscar").urls[0])),
]


def judge(failing, own_checks, as_administrator, unserved, unsound, **_):
    from oscar.test.factories import create_order, create_product

    product, category = (apps.get_model("catalogue", name) for name in ("Product", "Category"))
    orders = apps.get_model("order", "Order").objects.order_by("-id")[:20]
    products = product.objects.filter(is_public=True).order_by("-id")[:20]
    urls = ["/", "/catalogue/", "/admin/", "/admin/auth/user/", "/dashboard/"]
    urls += (f"/dashboard/{own}/" for own in ("orders", "users", "catalogue", "reviews"))
    urls += (own.get_absolute_url() for own in [*products, *category.objects.browsable()[:10]])
    urls += (f"/dashboard/orders/{own.number}/" for own in orders)
    urls += (f"/dashboard/users/{own.user_id}/" for own in orders if own.user_id)
    yield from own_checks()
    yield from unsound(category)
    yield from unserved(as_administrator(), urls)
    yield from failing(
        product=create_product,
        order=lambda: create_order(number="new"),
        category=lambda: category.get_first_root_node().add_child(name="New"),
    )


if sys.argv[1] == "migrate":
    call_command("migrate", verbosity=0)
else:
    print("; ".join(judge(**runpy.run_path(Path(__file__).with_name("django_steps.py")))))
