"""Holds a browser's request back, so that a test decides when it is answered."""


def hold(page, pattern, on=None):
    """Gives a function that waits for the first such request, and gives its route.

    A worker's requests are seen only `on` the page's context.
    """
    routes = []
    (on or page).route(pattern, lambda route: routes.append(route), times=1)

    def held():
        while not routes:
            page.wait_for_timeout(10)
        return routes[0]

    return held
