"""Redmine, on Rails, as Debian's packages redmine and redmine-sqlite have it."""

import json
import os
import subprocess
from pathlib import Path

from faker import Faker

from benchmarks.installed.cases import case

ROOT = Path("/usr/share/redmine")
SEEDING = """
srand 0; words = JSON.parse(STDIN.read); ActionMailer::Base.perform_deliveries = false
Setting.notified_events = []; Redmine::DefaultData::Loader.load("en")
require "active_support/testing/time_helpers"; extend ActiveSupport::Testing::TimeHelpers
now = Time.utc(2024, 1, 8, 9); later = -> { travel_to(now += rand(300..40_000)) }
users = words["people"].map { |login, first, last, mail| later.()
  User.new(firstname: first, lastname: last, mail: mail).tap { |u| u.login = login; u.password = "secret-#{login}"; u.save! } }
projects = []
words["projects"].each { |name| later.()
  project = Project.create!(name: name, identifier: name.parameterize, parent: (projects.sample if rand < 0.5))
  users.sample(rand(3..7)).each { |u| Member.create!(project: project, principal: u, roles: [Role.givable.sample]) }
  projects << project }
words["subjects"].each { |subject| later.()
  project = projects.sample.reload; User.current = author = project.users.sample
  issue = Issue.new(project: project, tracker: Tracker.all.sample, author: author, subject: subject, start_date: now.to_date,
    due_date: (now.to_date + rand(3..40) if rand < 0.6), estimated_hours: [nil, 2, 4, 8].sample, assigned_to: project.assignable_users.sample)
  issue.parent_issue_id = project.issues.open.sample&.id if rand < 0.25
  issue.save!
  rand(0..3).times { later.(); issue = Issue.find(issue.id); issue.init_journal(project.users.sample, words["notes"].sample)
    issue.status = IssueStatus.all.sample; issue.save }
  rand(0..2).times { later.(); user = project.users.sample
    TimeEntry.create(project: project, issue: issue, user: user, author: user, hours: rand(1..16) / 2.0, spent_on: now.to_date, activity: TimeEntryActivity.all.sample) } }
"""
CASE = case(
    "users projects issues journals time_entries members",
    "schema_migrations issue_statuses trackers roles",
    {"users": ["login", "hashed_password"], "email_addresses": ["address"]},
    {
        "an issue has its project": ("issues", "where project_id not in (select id from projects)"),
        "an author is a member": (
            "issues",
            "where not exists (select 1 from members m where m.project_id = t.project_id and m.user_id = t.author_id)",
        ),
        "an issue lies within its parent": (
            "issues",
            "join issues p on p.id = t.parent_id where not (p.lft < t.lft and t.rgt < p.rgt and p.root_id = t.root_id)",
        ),
        "a top issue is its own root": ("issues", "where parent_id is null and root_id <> id"),
        "a project spans its descendants": (
            "projects",
            "where rgt - lft - 1 <> 2 * (select count(*) from projects d where d.lft > t.lft and d.rgt < t.rgt)",
        ),
        "a project lies within its parent": (
            "projects",
            "join projects p on p.id = t.parent_id where not (p.lft < t.lft and t.rgt < p.rgt)",
        ),
        "a closed issue has its date": (
            "issues",
            "join issue_statuses s on s.id = status_id where s.is_closed in (1, 't') and closed_on is null",
        ),
        "a due date follows the start": ("issues", "where due_date < start_date"),
        "a journal follows its issue": (
            "journals",
            "left join issues i on i.id = journalized_id where i.id is null or t.created_on < i.created_on",
        ),
        "time is booked in the issue's project": (
            "time_entries",
            "join issues i on i.id = issue_id where i.project_id <> t.project_id",
        ),
        "time has its year and month": (
            "time_entries",
            "where tyear <> 0 + strftime('%Y', spent_on) or tmonth <> 0 + strftime('%m', spent_on)",
        ),
        "a member has a role": ("members", "where id not in (select member_id from member_roles)"),
        "a user has an address": (
            "users",
            "where type = 'User' and id not in (select user_id from email_addresses)",
        ),
        "one anonymous user": (
            "users",
            "where (select count(*) from users where type = 'AnonymousUser') > 1",
        ),
    },
)


def seed(path):
    if not ROOT.exists():
        return False
    fake = Faker()
    fake.seed_instance(0)
    words = {
        "people": [
            [fake.unique.user_name(), fake.first_name(), fake.last_name(), fake.unique.email()]
            for _ in range(50)
        ],
        "projects": [fake.unique.catch_phrase() for _ in range(24)],
        "subjects": [fake.sentence(5) for _ in range(300)],
        "notes": [fake.sentence(9) for _ in range(300)],
    }
    own = {"RAILS_ENV": "production", "DATABASE_URL": f"sqlite3:{path}", "SCHEMA": os.devnull}
    for command in ["bin/rake", "db:migrate"], ["bin/rails", "runner", SEEDING]:
        subprocess.run(
            ["ruby", *command],
            cwd=ROOT,
            env=os.environ | own,
            check=True,
            input=json.dumps(words).encode(),
            stdout=subprocess.DEVNULL,
        )
    return True
