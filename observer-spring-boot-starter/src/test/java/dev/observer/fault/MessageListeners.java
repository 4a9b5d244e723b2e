package dev.observer.fault;

import dev.observer.NonRetryableException;
import dev.observer.fault.MessageWorkload.Payment;
import dev.observer.fault.MessageWorkload.Sent;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.OutboxListener;
import java.nio.file.Path;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** The durable listeners of messages. Those of the outbox keep a journal outside the database, and the inbox's writes within it. */
class MessageListeners implements AutoCloseable {
    static final int REJECTED_TOPIC = 0;

    private final JdbcTemplate jdbc;
    private final Path folder;
    private final SingleConnectionDataSource outside;
    private final Journal mail;
    private final Journal parallel;

    MessageListeners(
            JdbcTemplate jdbc, @Value("${fault.folder}") String folder, @Value("${fault.outside}") String url) {
        this.jdbc = jdbc;
        this.folder = Path.of(folder);
        this.outside = new SingleConnectionDataSource(url, true);
        this.mail = new Journal(MessageOracle.MAIL, () -> new JdbcTemplate(outside));
        this.parallel = new Journal(MessageOracle.PARALLEL, () -> new JdbcTemplate(outside));
    }

    @OutboxListener(durable = MessageOracle.MAIL)
    void mail(Sent message) {
        note(mail, message);
    }

    @OutboxListener(durable = MessageOracle.PARALLEL, concurrency = "4")
    void parallel(Sent message) {
        note(parallel, message);
    }

    /** It meets trouble first, so that a call which fails does not count as a delivery. */
    private void note(Journal journal, Sent message) {
        Problem.meet(folder, false);
        if (isRejected(message)) {
            journal.append(Mailbox.REJECTED + message.token());
            throw new NonRetryableException("rejected");
        }
        journal.append(Mailbox.line(message));
    }

    @InboxListener(concurrency = "2")
    void credit(Payment payment) {
        jdbc.update("INSERT INTO credited VALUES (?)", payment.token());
        Problem.meet(folder, false);
        if (isRejected(payment)) {
            throw new NonRetryableException("rejected");
        }
    }

    private boolean isRejected(Sent message) {
        return message.topic() == REJECTED_TOPIC && Problem.REJECT.isOn(folder);
    }

    @Override
    public void close() {
        outside.destroy();
    }
}
