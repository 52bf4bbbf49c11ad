"""A faulty connection between a page and the server."""


class Line:
    """Stands between a page and /sync, to cut the line, or to delay or damage what is sent."""

    def __init__(self):
        self.is_up, self.alter, self.sockets = True, lambda message: message, []
        self.delayed = None

    def attach(self, page):
        page.route_web_socket("**/sync/**", self.carry)

    def carry(self, socket):
        if not self.is_up:
            socket.close()
            return
        self.sockets.append(socket)
        server = socket.connect_to_server()
        socket.on_message(lambda message: self.send(server, self.alter(message)))

    def send(self, server, message):
        if self.delayed is None:
            server.send(message)
        else:
            self.delayed.append((server, message))

    def delay(self):
        self.delayed = []

    def release(self):
        for server, message in self.delayed:
            server.send(message)
        self.delayed = None

    def cut(self):
        self.is_up = False
        self.sockets[-1].close()
