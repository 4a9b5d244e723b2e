package dev.observer.fault;

import dev.observer.messaging.Inbox;
import dev.observer.messaging.Outbox;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.UUID;

/** Transactions that send messages. Each notes in the table {@code sent} what it sent, so that table has what committed. */
final class MessageWorkload {
    static final int TOPICS = 4;

    /** Begins the token of a message that is rolled back. */
    static final String UNDONE = "undone-";

    /** For this long the writers send one payment, so many are duplicates and some race. */
    private static final int MILLIS_PER_PAYMENT = 20;

    /** The token is that of its transaction. */
    sealed interface Sent {
        int topic();

        String token();
    }

    record Post(int topic, String token) implements Sent {}

    record Latest(int topic, String token) implements Sent {}

    record Payment(int topic, String token) implements Sent {}

    private MessageWorkload() {}

    static void createTables(TestDatabase database) {
        database.execute(
                "CREATE TABLE topic (id INTEGER PRIMARY KEY, n INTEGER)",
                "CREATE TABLE sent (token VARCHAR(50) PRIMARY KEY, topic INTEGER, n INTEGER, payment VARCHAR(50), accepted INTEGER)",
                "CREATE TABLE credited (token VARCHAR(50))");
        for (int topic = 0; topic < TOPICS; topic++) {
            database.execute("INSERT INTO topic VALUES (" + topic + ", 0)");
        }
    }

    static void send(TestApp app, int topic, boolean commits) {
        send(app, topic, commits, String.valueOf(System.currentTimeMillis() / MILLIS_PER_PAYMENT));
    }

    static void send(TestApp app, int topic, boolean commits, String payment) {
        String token = (commits ? "" : UNDONE) + UUID.randomUUID();
        app.transaction().executeWithoutResult(status -> {
            // The lock on the topic's row makes its numbers follow the order of commits.
            app.jdbc().update("UPDATE topic SET n = n + 1 WHERE id = ?", topic);
            int number = app.jdbc().queryForObject("SELECT n FROM topic WHERE id = ?", Integer.class, topic);
            boolean accepted = sendEachKind(app, topic, token, payment);
            Object savepoint = status.createSavepoint();
            sendEachKind(app, topic, UNDONE + UUID.randomUUID(), token);
            status.rollbackToSavepoint(savepoint);
            app.jdbc()
                    .update("INSERT INTO sent VALUES (?, ?, ?, ?, ?)", token, topic, number, payment, accepted ? 1 : 0);
            if (!commits) {
                status.setRollbackOnly();
            }
        });
    }

    private static boolean sendEachKind(TestApp app, int topic, String token, String payment) {
        app.bean(Outbox.class).publish("topic-" + topic, new Post(topic, token));
        app.bean(Outbox.class).publishLatest("latest-" + topic, new Latest(topic, token));
        return app.bean(Inbox.class).accept(payment, new Payment(topic, token));
    }
}
