"""Steps in between a page and its server, so that a test decides how a request is answered."""

ARRIVES = "async () => (await fetch('static/icon.svg?probe')).status === 204"


def intercept(page, pattern, handler, **options):
    """As `page.route`, which on a busy machine returns before an open page has heard of it."""
    page.route(pattern, handler, **options)
    page.route("**/*?probe", lambda route: route.fulfill(status=204))
    while not page.evaluate(ARRIVES):
        pass


def hold(page, pattern, *, of_the_next_page=False):
    """Gives a function that waits for the first such request, and gives its route."""
    routes = []
    if of_the_next_page:  # or of its worker
        page.context.route(pattern, lambda route: routes.append(route), times=1)
    else:
        intercept(page, pattern, lambda route: routes.append(route), times=1)

    def held():
        while not routes:
            page.wait_for_timeout(10)
        return routes[0]

    return held
