"""What has happened in a course, as events, and the results that follow from them.

    download, sheet, marker's file, Formgrader, a command  ->  events  ->  ledger.db
    results(ledger, masters, settings)  ->  tables, pages, sheets and nbgrader's gradebook

docs/ledger.md explains the rules to an instructor.
"""
