package dev.observer.support;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.springframework.util.StringUtils;

/** Passes TCP on from a loopback port. It can count a text in what clients send, and let connections go dead. */
public final class Relay implements AutoCloseable {

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final Set<Socket> dead = ConcurrentHashMap.newKeySet();
    private final StringBuffer sent = new StringBuffer();
    private volatile boolean recording = true;
    private volatile boolean inventsProcessIds;
    private volatile boolean refusing;
    private volatile CountDownLatch answers = new CountDownLatch(0);

    public Relay(PostgresServer server) throws IOException {
        this(server.host(), server.port());
    }

    public Relay(String host, int port) throws IOException {
        background(() -> {
            while (true) {
                Socket client = listener.accept();
                if (refusing) {
                    client.close();
                    continue;
                }
                background(() -> {
                    try (client;
                            Socket upstream = new Socket(host, port)) {
                        sockets.addAll(List.of(client, upstream));
                        background(() -> pump(client, upstream, sent));
                        return pump(upstream, client, null);
                    }
                });
            }
        });
    }

    public static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** How often clients have sent the text, provided that they use no TLS. */
    public int count(String text) {
        return StringUtils.countOccurrencesOf(sent.toString(), text);
    }

    /** New connections are closed at once, until the result is run. */
    public Runnable refuseConnections() {
        refusing = true;
        return () -> refusing = false;
    }

    /** The present connections stay open, but carry nothing any more. */
    public void goHalfOpen() {
        dead.addAll(sockets);
    }

    /** Ends the connections that have gone dead. */
    public void closeHalfOpen() throws IOException {
        for (Socket socket : dead) {
            socket.close();
        }
    }

    /** For a long run, which {@link #count} could not keep up with. */
    public Relay withoutRecord() {
        recording = false;
        return this;
    }

    /** As PgBouncer does, provided that clients use no TLS. */
    public Relay withOwnProcessIds() {
        inventsProcessIds = true;
        return this;
    }

    /** Clients hear nothing until the result is run, while the server still hears them. */
    public Runnable holdAnswers() {
        CountDownLatch held = new CountDownLatch(1);
        answers = held;
        return held::countDown;
    }

    private void answer(byte[] buffer, int length) throws InterruptedException {
        answers.await();
        int backendKey = inventsProcessIds
                ? new String(buffer, 0, length, StandardCharsets.ISO_8859_1).indexOf("K\0\0\0\14")
                : -1;
        if (backendKey >= 0) {
            buffer[backendKey + 5] = 0x55;
        }
    }

    private Object pump(Socket from, Socket to, StringBuffer record) throws IOException, InterruptedException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[8192];
            for (int length = from.getInputStream().read(buffer);
                    length >= 0;
                    length = from.getInputStream().read(buffer)) {
                if (record != null && recording) {
                    record.append(new String(buffer, 0, length, StandardCharsets.ISO_8859_1));
                }
                if (record == null) {
                    answer(buffer, length);
                }
                if (!dead.contains(from)) {
                    to.getOutputStream().write(buffer, 0, length);
                }
            }
        }
        return from;
    }

    // The work ends with an exception when its socket is closed, and the task keeps that to itself.
    private static void background(Callable<Object> work) {
        Thread thread = new Thread(new FutureTask<>(work), "relay");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
