def add_hooks():
    """Run the preflight, the summary and the list of failures before the user's own hooks.

    Snakemake ignores the `onstart` of a module, and keeps only the last that it reads. So ours are
    added once every Snakefile has been read.
    """
    workflow.onstart(before_users_hook("onstart", start))
    workflow.onsuccess(before_users_hook("onsuccess", lambda: say(study.summary())))
    workflow.onerror(before_users_hook("onerror", lambda: say(study.failures())))


def before_users_hook(name, ours):
    """Return a hook that calls ours, and then the one that the workflow has so far."""
    theirs = workflow.globals.get(name)

    def hook(log):
        ours()
        if theirs:
            theirs(log=log)

    return hook


def start():
    """Claim the results folder, check the config's estimators, and warn of slow settings."""
    study.start(flags())
    if names := shadow_rules():
        logger.warning(f"Jobs start more slowly, since the rule {names[0]} uses `shadow`.")
    elif workflow.local_exec and not workflow.execution_settings.use_threads:
        logger.warning("Jobs start faster with `force-use-threads: true` in the profile.")


def say(text):
    print(text, file=sys.stderr)
