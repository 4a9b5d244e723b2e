package dev.observer.internal.sqlite.store;

import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.log.Bookmark;
import dev.observer.internal.schema.Layout;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.change.CommitSequencer;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.durable.StoredLog;
import dev.observer.internal.sqlite.session.Sessions;
import dev.observer.internal.state.Snapshots;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Reads tables as of one moment in a file that has no log to say which commits that moment follows.
 *
 * <p>The sequencer says it instead: if no commit took its ticket between the last that had ended and the start of
 * the reading, the snapshot holds exactly the tickets so far.
 */
public final class UnloggedSnapshots implements Snapshots {

    private static final int ATTEMPTS = 100;

    private final SqliteSnapshots tables;
    private final Sessions sessions;
    private final CommitSequencer sequencer;
    private final StoredLog storedLog;

    public UnloggedSnapshots(DurableMode durable, Sessions sessions, CommitSequencer sequencer, StoredLog storedLog) {
        this.tables = durable.snapshots();
        this.sessions = sessions;
        this.sequencer = sequencer;
        this.storedLog = storedLog;
    }

    @Override
    public List<Layout> layouts(Selection selection) throws SQLException {
        return tables.layouts(selection);
    }

    @Override
    public Bookmark read(List<TableName> names, Selection selection, Reader reader) throws SQLException {
        return sessions.with((session, justBorrowed) -> {
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                // Only a busy writer in WAL mode makes a second attempt necessary, and could spoil any number.
                sequencer.holdCommits(attempt > 0);
                try {
                    LogPosition before = sequencer.issued();
                    sequencer.catchUp();
                    Optional<Bookmark> read = session.inSnapshot((sql, catalogs) -> {
                        LogPosition position = sequencer.issued();
                        sequencer.holdCommits(false);
                        if (!position.equals(before) && mayCommitWhileRead(sql, catalogs.keySet())) {
                            return Optional.empty();
                        }
                        requireNoLog(catalogs);
                        tables.read(sql, catalogs, names, selection, reader);
                        return Optional.of(new Bookmark(position, ""));
                    });
                    if (read.isPresent()) {
                        return read.get();
                    }
                } finally {
                    sequencer.holdCommits(false);
                }
            }
            throw new SQLException("No snapshot could begin between two commits");
        });
    }

    /** Outside WAL mode a commit takes its ticket under a lock that no reader can share. */
    private static boolean mayCommitWhileRead(RawConnection sql, Set<Attachment> attachments) throws SQLException {
        for (Attachment attachment : attachments) {
            String pragma = "PRAGMA " + SqlText.quote(attachment.schema()) + ".journal_mode";
            if (sql.query(pragma).get(0).text(0).equals("wal")) {
                return true;
            }
        }
        return false;
    }

    private void requireNoLog(Map<Attachment, SqliteCatalog> catalogs) throws SQLException {
        if (storedLog.isOn()
                && catalogs.entrySet().stream()
                        .anyMatch(schema ->
                                schema.getKey().isMain() && schema.getValue().hasLog())) {
            throw new SQLException("The file was given a log while a snapshot began");
        }
    }
}
