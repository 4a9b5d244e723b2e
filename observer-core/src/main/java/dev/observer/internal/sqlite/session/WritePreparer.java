package dev.observer.internal.sqlite.session;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.jdbc.Cleanup;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Attachment;
import dev.observer.internal.sqlite.catalog.ConnectionCatalog;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.SchemaStep;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.catalog.StatementTarget;
import dev.observer.internal.sqlite.catalog.Table;
import dev.observer.internal.sqlite.catalog.UserTrigger;
import dev.observer.internal.sqlite.change.CaptureRules;
import dev.observer.internal.sqlite.change.CommitSequencer;
import dev.observer.internal.sqlite.change.Rules;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.trigger.StoredTriggers;
import dev.observer.internal.sqlite.trigger.TempLog;
import dev.observer.internal.sqlite.trigger.TriggerInstaller;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure that one connection's triggers fit the schema whenever it writes.
 *
 * <p>The lock comes first, then the check. The other way round, DDL could slip in between; and reading the schema's
 * version would pin a snapshot, so that the write could fail with BUSY_SNAPSHOT.
 */
final class WritePreparer {

    private final RawConnection sql;
    private final Names names;
    private final CaptureRules captureRules;
    private final CommitSequencer sequencer;
    private final ConnectionCatalog databases;
    private final TriggerInstaller installer;
    private final TempLog log;
    private final CommitTracker commits;
    private final WriteLock lock;
    private final Activity activity;
    private final Map<Attachment, String> versionQueries = new HashMap<>();
    private final Set<Attachment> checked = new HashSet<>();

    private @Nullable Transaction checkedIn;
    private @Nullable Rules checkedUnder;

    WritePreparer(
            RawConnection sql,
            Names names,
            CaptureRules captureRules,
            CommitSequencer sequencer,
            ConnectionCatalog databases,
            TriggerInstaller installer,
            TempLog log,
            CommitTracker commits,
            WriteLock lock,
            Activity activity) {
        this.activity = activity;
        this.names = names;
        this.sql = sql;
        this.captureRules = captureRules;
        this.sequencer = sequencer;
        this.databases = databases;
        this.installer = installer;
        this.log = log;
        this.commits = commits;
        this.lock = lock;
    }

    /** Something may have changed the triggers or what they depend on. */
    void invalidate() {
        checked.clear();
    }

    void expectReplace(SqlStatement statement) {
        if (statement.kind() == SqlStatement.Kind.WRITE && statement.mentions("replace")) {
            StatementTarget.of(statement).ifPresent(captureRules::expectReplace);
        }
    }

    /** Compiling a statement compiles our triggers, which another connection's DDL may have outdated. */
    <T> T compile(SqlCall<T> compilation) throws SQLException {
        try {
            return compilation.call();
        } catch (SQLException failure) {
            if (!installer.wasEverInstalled()
                    || !String.valueOf(failure.getMessage()).contains("no such column")) {
                throw failure;
            }
            invalidate();
            Cleanup.toRecoverFrom(failure, () -> installer.remove(trigger -> true));
            return compilation.call();
        }
    }

    /** Locks what the statement writes to, and brings the triggers up to date. */
    @SuppressWarnings("ReferenceEquality")
    ConnectionCatalog.Writes before(SqlStatement statement, Statement jdbc) throws SQLException {
        expectReplace(statement);
        ConnectionCatalog.Writes writes = compile(() -> databases.writtenBy(statement));
        List<Attachment> targets = withLog(writes.attachments());
        if (checkedIn != commits.transaction() || checkedUnder != captureRules.rules()) {
            checked.clear();
        }
        if (targets.isEmpty() || !checked.containsAll(targets)) {
            purgeAhead(statement);
            acquire(targets, statement, jdbc.getQueryTimeout());
            if (!targets.isEmpty()) {
                check(targets, statement);
            }
            commits.transaction()
                    .writesUnder((targets.isEmpty() ? captureRules.rules() : requireNonNull(checkedUnder)).selection());
        }
        if (statement.kind() == SqlStatement.Kind.DDL
                && targets.contains(databases.main())
                && StoredTriggers.makeWayFor(statement, sql, names)) {
            invalidate();
        }
        if (statement.verb().equals("alter")) {
            invalidate();
            installer.makeWayForAlter(StatementTarget.of(statement).orElse(""), targets);
        } else if (statement.kind() == SqlStatement.Kind.WRITE && !targets.isEmpty()) {
            Rules rules = captureRules.rules();
            for (Attachment target : writes.attachments()) {
                captureRules.learnCopy(statement, target, installer.catalog(target));
            }
            if (rules.successors() != captureRules.rules().successors()) {
                sync(targets, statement, false);
            }
        }
        return writes;
    }

    /** In durable mode a write to an attached database is logged in the main one, which must be locked too. */
    private List<Attachment> withLog(List<Attachment> written) {
        if (!commits.path().isDurable() || written.isEmpty() || written.get(0).isMain()) {
            return written;
        }
        return Stream.concat(Stream.of(databases.main()), written.stream()).toList();
    }

    void afterDdl(SqlStatement statement, ConnectionCatalog.Writes writes) throws SQLException {
        invalidate();
        if (writes.temp()) {
            databases.readDatabases();
        }
        if (!writes.attachments().isEmpty() && commits.transaction().locked().containsAll(writes.attachments())) {
            sync(writes.attachments(), statement, true);
        }
    }

    private void purgeAhead(SqlStatement statement) throws SQLException {
        if (installer.isSettled()
                && commits.transaction().isEmpty()
                && sql.connection().getAutoCommit()
                && overwritesChanges(statement)) {
            log.skipGivenUp();
            log.purgeAhead();
        }
    }

    /** Whether the application cannot notice that we set {@code changes()} just before. */
    private static boolean overwritesChanges(SqlStatement statement) {
        return statement.kind() == SqlStatement.Kind.WRITE && !statement.calls("changes");
    }

    private void acquire(List<Attachment> targets, SqlStatement statement, int timeoutSeconds) throws SQLException {
        try {
            lock.acquire(targets, timeoutSeconds);
        } catch (SQLException refused) {
            // A statement that does not compile would never have asked for the lock, so its own error comes first.
            compile(() -> sql.query("EXPLAIN " + statement.text()));
            throw refused;
        }
    }

    private void check(List<Attachment> targets, SqlStatement statement) throws SQLException {
        Transaction transaction = commits.transaction();
        boolean first = transaction.locked().isEmpty();
        sync(targets, statement, false);
        transaction.locked().addAll(targets);
        if (installer.state() == 0) {
            return;
        }
        if (first) {
            log.skipGivenUp();
        }
        for (Attachment target : targets) {
            installer.clearReplacedRows(target);
        }
        if (first && overwritesChanges(statement)) {
            try {
                log.purge();
            } catch (SQLException failure) {
                transaction.invalidate("the log of a connection's changes could not be emptied");
                throw failure;
            }
        }
    }

    private void sync(List<Attachment> targets, SqlStatement statement, boolean afterOwnDdl) throws SQLException {
        Transaction transaction = commits.transaction();
        installer.refresh();
        transaction.keepStepsUpTo(installer.state());
        Map<Attachment, SqliteCatalog> catalogs = new LinkedHashMap<>();
        Map<Attachment, SqliteCatalog> replaced = new LinkedHashMap<>();
        for (Attachment target : targets) {
            SqliteCatalog known = transaction.latest(target);
            SqliteCatalog catalog = catalog(target, known);
            // Sharing the known object makes the next comparison one of identity.
            catalogs.put(target, known != null && catalog.sameAs(known) ? known : catalog);
            if (target.isMain() && !transaction.locked().contains(target)) {
                commits.locked(catalog);
            }
            if (!catalog.sameAs(known)) {
                // The DDL may be that of a transaction which has committed, but has not had its turn yet.
                sequencer.catchUp();
                SqliteCatalog before = transaction.latest(target);
                captureRules.learn(target, before, catalog, afterOwnDdl);
                if (afterOwnDdl) {
                    captureRules.learnCopy(statement, target, catalog);
                }
                // Under the lock, a difference that leaves the tables alone is one in our stored triggers.
                if (before != null
                        && (afterOwnDdl
                                || (transaction.locked().contains(target)
                                        && before.tables().equals(catalog.tables())))) {
                    replaced.put(target, before);
                } else {
                    transaction.add(SchemaStep.found(target, catalog));
                }
            }
        }
        Rules rules = captureRules.rules();
        checkedIn = transaction;
        checkedUnder = rules;
        if (replaced.isEmpty() && canPostpone(statement, catalogs, rules)) {
            noteUncaptured(statement, catalogs, rules);
            return;
        }
        installer.install(catalogs, rules, !replaced.isEmpty());
        for (Map.Entry<Attachment, SqliteCatalog> before : replaced.entrySet()) {
            transaction.add(ownStep(before.getKey(), before.getValue(), requireNonNull(catalogs.get(before.getKey()))));
        }
        checked.addAll(targets);
    }

    /** Making a trigger aborts the connection's running queries, which must not be the price of another thread's subscription. */
    private boolean canPostpone(SqlStatement statement, Map<Attachment, SqliteCatalog> catalogs, Rules rules) {
        return activity.hasOpenQueries()
                && statement.kind() == SqlStatement.Kind.WRITE
                && (installer.state() != 0 || !commits.path().isDurable())
                && catalogs.entrySet().stream()
                        .allMatch(schema -> installer.differsOnlyInTables(schema.getKey(), schema.getValue(), rules));
    }

    private void noteUncaptured(SqlStatement statement, Map<Attachment, SqliteCatalog> catalogs, Rules rules) {
        catalogs.forEach((attachment, catalog) -> {
            List<UserTrigger> triggers = Stream.concat(catalog.triggers().stream(), databases.tempTriggers().stream())
                    .toList();
            for (Table table : catalog.tables().values()) {
                if (rules.observes(attachment.name(table))
                        && !installer.hasTriggers(attachment, table)
                        && StatementTarget.mayReach(statement, table, triggers)) {
                    commits.transaction().uncaptured().add(attachment.name(table));
                }
            }
        });
    }

    /** The attachment's schema as the open transaction sees it. */
    SqliteCatalog catalog(Attachment attachment, @Nullable SqliteCatalog likely) throws SQLException {
        long version = sql.number(versionQueries.computeIfAbsent(
                attachment, key -> "PRAGMA " + SqlText.quote(key.schema()) + ".schema_version"));
        SqliteCatalog installed = installer.catalog(attachment);
        return installed != null && installed.version() == version
                ? installed
                : SqliteCatalog.read(sql, names, attachment.schema(), version, likely);
    }

    private SchemaStep ownStep(Attachment attachment, SqliteCatalog before, SqliteCatalog after) throws SQLException {
        List<TableName> filled = new ArrayList<>();
        if (after.tables().size() > before.tables().size()) {
            for (Table table : after.tablesNotIn(before)) {

                if (!sql.query("SELECT 1 FROM " + SqlText.quote(attachment.schema(), table.name()) + " LIMIT 1")
                        .isEmpty()) {
                    filled.add(attachment.name(table));
                }
            }
        }
        return new SchemaStep(attachment, after, true, installer.state(), log.end(), filled);
    }
}
