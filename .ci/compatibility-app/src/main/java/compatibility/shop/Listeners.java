package compatibility.shop;

import dev.observer.ChangeListener;
import dev.observer.ChangeSet;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.Row;
import dev.observer.RowChange;
import dev.observer.SchemaChange;
import dev.observer.SnapshotSignal;
import dev.observer.messaging.Envelope;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.OutboxListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.regex.Pattern;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Component;

/** A listener of each kind. The transactional ones note what they handle in the table {@code effects}, the others in a file. */
@Component
class Listeners {
    private final JdbcTemplate jdbc;
    private final String instance;
    private final Path file;
    private volatile Pattern refused = Pattern.compile("");

    Listeners(JdbcTemplate jdbc, @Value("${shop.name}") String instance, @Value("${shop.heard}") String file) {
        this.jdbc = jdbc;
        this.instance = instance;
        this.file = Path.of(file);
    }

    /** From now on a listener fails if its name, a space and the event's text match. */
    void refuse(String regex) {
        refused = Pattern.compile(regex);
    }

    @ChangeListener
    void live(DatabaseEvent event) throws IOException {
        hear("live", event);
    }

    @ChangeListener(
            tables = {"items", "accounts", "part*"},
            durable = "backlog")
    void backlog(DatabaseEvent event) throws IOException {
        hear("backlog", event);
    }

    @ChangeListener(tables = "items", durable = "index", snapshot = true)
    void index(DatabaseEvent event) throws IOException {
        hear("index", event);
    }

    @ChangeListener(tables = "stock", durable = "stock", snapshot = true)
    void stock(DatabaseEvent event) throws IOException {
        hear("stock", event);
    }

    @ChangeListener(tables = "accounts", durable = "picky")
    void picky(RowChange change) throws IOException {
        hear("picky", change);
    }

    @ChangeListener(tables = "note*", durable = "paused")
    void paused(RowChange change) throws IOException {
        hear("paused", change);
    }

    @ChangeListener(tables = "items", durable = "ledger", transactional = true)
    void ledger(RowChange change) {
        takeEffect("ledger", text(change));
    }

    @OutboxListener(durable = "mail")
    void mail(Note note, Envelope envelope) throws IOException {
        hear("mail", text(note, envelope), envelope.id());
    }

    @OutboxListener(durable = "picky-mail")
    void pickyMail(Note note, Envelope envelope) throws IOException {
        hear("picky-mail", text(note, envelope), envelope.id());
    }

    @InboxListener
    void inbox(Note note, Envelope envelope) {
        takeEffect("inbox", text(note, envelope));
    }

    private void hear(String listener, DatabaseEvent event) throws IOException {
        // Its rows also come one by one.
        if (!(event instanceof ChangeSet)) {
            hear(listener, text(event), event.position() + (event instanceof RowChange row ? " " + row.id() : ""));
        }
    }

    private synchronized void hear(String listener, String text, String identity) throws IOException {
        failIfRefused(listener, text);
        Files.writeString(file, listener + "\t" + text + "\t" + identity + "\n", StandardOpenOption.APPEND);
    }

    private void takeEffect(String listener, String text) {
        jdbc.update("INSERT INTO effects (listener, instance, event) VALUES (?, ?, ?)", listener, instance, text);
        failIfRefused(listener, text);
    }

    private void failIfRefused(String listener, String text) {
        if (refused.matcher(listener + " " + text).matches()) {
            throw new IllegalStateException("refused");
        }
    }

    private static String text(Note note, Envelope envelope) {
        return envelope.key() == null ? note.text() : envelope.key() + "=" + note.text();
    }

    static String text(DatabaseEvent event) {
        if (event instanceof RowChange row) {
            return row.operation() + " " + row.table() + text(row.before()) + text(row.after())
                    + (row.context().isEmpty() ? "" : " by " + row.context().get("by"));
        } else if (event instanceof SchemaChange change) {
            return change.kind() + " " + change.table() + " " + change.columnsAfter();
        } else if (event instanceof SnapshotSignal signal) {
            return signal.kind().name();
        }
        return event instanceof ChangesMissed ? "MISSED " + event.tables() : event.toString();
    }

    private static String text(Row row) {
        return row == null ? "" : " " + row.asMap();
    }
}
