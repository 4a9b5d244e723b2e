package dev.observer.fault;

import dev.observer.fault.MessageWorkload.Latest;
import dev.observer.fault.MessageWorkload.Sent;
import dev.observer.messaging.OutboxListener;
import java.util.ArrayList;
import java.util.List;

/** The tokens that one listener of the outbox has received, in order. As a bean it is the live listener. */
final class Mailbox {
    static final String POST = "post ";
    static final String LATEST = "latest ";
    static final String REJECTED = "rejected ";

    private final List<String> lines = new ArrayList<>();

    /** A message as text, which a listener in another JVM can store. */
    static String line(Sent message) {
        return (message instanceof Latest ? LATEST : POST) + message.token();
    }

    @OutboxListener
    void on(Sent message) {
        add(line(message));
    }

    synchronized void add(String line) {
        lines.add(line);
    }

    synchronized List<String> tokens(String kind) {
        return lines.stream()
                .filter(line -> line.startsWith(kind))
                .map(line -> line.substring(kind.length()))
                .toList();
    }
}
