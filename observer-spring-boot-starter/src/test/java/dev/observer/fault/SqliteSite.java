package dev.observer.fault;

import dev.observer.support.Sqlite3;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A SQLite file. */
final class SqliteSite implements Site {
    private final SqliteDatabase database = new SqliteDatabase("journal_mode=WAL&busy_timeout=30000");
    private final boolean durable;
    private final String otherWriters;

    /** {@code otherWriters} is the value of that property. */
    SqliteSite(boolean durable, String otherWriters) {
        this.durable = durable;
        this.otherWriters = otherWriters;
    }

    @Override
    public String name() {
        return "sqlite-" + (durable ? "durable-" : "") + otherWriters;
    }

    @Override
    public TestDatabase database() {
        return database;
    }

    @Override
    public List<String> settings() {
        return List.of("observer.sqlite.other-writers=" + otherWriters);
    }

    @Override
    public String journalTable() {
        return Journal.ON_SQLITE;
    }

    @Override
    public boolean storesLog() {
        return durable;
    }

    private boolean captures() {
        return otherWriters.equals("capture");
    }

    @Override
    public Copy.Repeats snapshotListenersRepeats() {
        return captures() ? Copy.Repeats.AFTER_A_SNAPSHOT : Copy.Repeats.NOTHING;
    }

    @Override
    public Writers otherPrograms(long seed) {
        return new Writers(captures() ? 1 : 0, seed, random -> {
            int from = random.nextInt(Workload.ROWS);
            Sqlite3.run(
                    database,
                    "INSERT INTO w (id, n) VALUES (" + from + ", 0) ON CONFLICT (id) DO UPDATE SET n = n + 1",
                    "BEGIN IMMEDIATE",
                    "DELETE FROM w WHERE id = " + (from + 1),
                    "UPDATE w SET n = n + 1 WHERE id BETWEEN " + from + " AND " + (from + 20),
                    random.nextInt(10) == 0 ? "ROLLBACK" : "COMMIT");
            LockSupport.parkNanos(50_000_000);
            return 0;
        });
    }

    @Override
    public List<Fault> faults() {
        List<Fault> faults = new ArrayList<>(List.of(
                new Fault("VACUUM", SqliteSite::vacuum),
                new Fault("write as another program", this::writeAsAnotherProgram),
                new Fault("restore through the driver", this::restoreThroughDriver)));
        if (durable) {
            faults.add(new Fault("put a backup back", this::putBackupBack));
        }
        return faults;
    }

    private static Cause vacuum(Service service) {
        Waits.until(() -> service.app().execute("VACUUM"));
        return Cause.NONE;
    }

    Cause writeAsAnotherProgram(Service service) {
        database.execute(service.quietUpdate());
        return captures() ? Cause.NONE : Cause.requiring("another program", Cause.ALL);
    }

    private Cause restoreThroughDriver(Service service) throws IOException {
        Path backup = backUp(service);
        Waits.until(() -> service.app().execute("restore from '" + backup + "'"));
        return Cause.RESTORE.allowing(
                "a schema change", Cause.DURABLE, "a writer's migration may have come between backup and restore");
    }

    private Cause putBackupBack(Service service) throws Exception {
        Path backup = backUp(service);
        service.whileDown(() -> {
            Files.deleteIfExists(database.file("app.db-wal"));
            Files.deleteIfExists(database.file("app.db-shm"));
            Files.move(backup, database.file("app.db"), StandardCopyOption.REPLACE_EXISTING);
        });
        return Cause.RESTORE_WHILE_DOWN;
    }

    private Path backUp(Service service) throws IOException {
        Path backup = database.file("backup.db");
        Files.deleteIfExists(backup);
        database.execute("VACUUM INTO '" + backup + "'");
        service.commitAndHear();
        return backup;
    }

    @Override
    public void close() {
        database.close();
    }
}
