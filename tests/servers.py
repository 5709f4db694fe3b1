"""Stand-ins for network cameras, on the loopback interface."""

import re
import socket
import struct
import threading
from contextlib import contextmanager, suppress

import av
import numpy as np

SDP = (
    "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=camera\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\n"
    "m=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"
)


@contextmanager
def serving(scheme, *sessions):
    """Yield a URL. Each session is given one client's socket, and then the server is gone."""
    server = socket.create_server(("127.0.0.1", 0))
    server.settimeout(120)

    def serve():
        with server:
            for number, session in enumerate(sessions, 1):
                with server.accept()[0] as client, suppress(ConnectionError):
                    if number == len(sessions):
                        server.close()
                    session(client)

    address = f"{scheme}://127.0.0.1:{server.getsockname()[1]}"
    thread = threading.Thread(target=serve)
    thread.start()
    yield address
    thread.join()


def sending(data):
    return lambda client: client.sendall(data)


def http(data, headers):
    def session(client):
        client.recv(4096)
        client.sendall(f"HTTP/1.0 200 OK\r\n{headers}\r\n\r\n".encode() + data)

    return session


def rtsp(frames, fps):
    """A camera behind a firewall: it agrees to UDP, and then nothing arrives that way."""

    def session(client):
        request, over_tcp = "", False
        with client.makefile("r", newline="") as lines:
            while not request.startswith("PLAY"):
                request = "".join(iter(lambda: lines.readline().lstrip("\r\n"), ""))
                if not request:
                    return
                body = SDP if request.startswith("DESCRIBE") else ""
                echoed = "".join(re.findall(r"(?:CSeq|Transport): .*\n", request))
                over_tcp |= "RTP/AVP/TCP" in request
                head = f"RTSP/1.0 200 OK\r\n{echoed}Session: 1\r\nContent-Length: {len(body)}\r\n"
                client.sendall(f"{head}\r\n{body}".encode())
        for packet in _rtp_packets(frames, fps) if over_tcp else ():
            client.sendall(struct.pack(">cBH", b"$", 0, len(packet)) + packet)
        client.shutdown(socket.SHUT_WR)
        while client.recv(4096):  # closing on unread reports would discard what was sent
            pass

    return session


def _rtp_packets(frames, fps):
    """H.264, with a packet for each unit. The marker bit is on the last of a frame."""
    encoder = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width = frames[0].shape[:2]
    encoder.pix_fmt, encoder.thread_count = "yuv420p", 1
    encoder.options = {"tune": "zerolatency", "crf": "16"}
    sequence = 0
    for number, pixels in enumerate(frames):
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
        frame.pts = number
        [coded] = encoder.encode(frame)
        units = re.split(b"\0?\0\0\1", bytes(coded))[1:]
        for unit in units:
            sequence += 1
            kind = 96 | (128 if unit is units[-1] else 0)
            yield struct.pack(">BBHII", 128, kind, sequence, 1 + number * 90000 // fps, 1) + unit
