package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.DatabaseTest;
import dev.observer.support.IndexListener;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The file goes back to an earlier state. */
class SqliteRestoreTest extends DatabaseTest {

    @Override
    protected TestDatabase newDatabase() {
        // With foreign keys on, Flyway's clean drops nothing.
        return new SqliteDatabase("journal_mode=WAL&busy_timeout=20000&foreign_keys=off");
    }

    private Path file(String name) {
        return ((SqliteDatabase) database).file(name);
    }

    private void insertAndHear(int id) {
        IndexListener index = new IndexListener();
        try (TestApp app = start(index)) {
            app.execute("INSERT INTO t VALUES (" + id + ", 'a')");
            index.expect("INSERT t {id=" + id + ", v=a}");
        }
    }

    private void backUp() {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
        insertAndHear(1);
        database.execute("VACUUM INTO '" + file("backup.db") + "'");
    }

    private void putBack() throws IOException {
        Files.move(file("backup.db"), file("app.db"), StandardCopyOption.REPLACE_EXISTING);
    }

    @Test
    void aBackupThatLacksWhatWasHeardIsOneGap() throws IOException {
        backUp();
        insertAndHear(2);
        putBack();

        IndexListener index = new IndexListener();
        try (TestApp app = start(index)) {
            index.expect("MISSED t");
            app.awaitDelivery();
        }
        insertAndHear(3);
    }

    @Test
    void aBackupThatLacksNothingIsNoGap() throws IOException {
        backUp();
        putBack();

        insertAndHear(2);
    }

    @Test
    void aDamagedMarkFileIsNoGap() throws IOException {
        backUp();
        Path mark = file("app.db-observer.mark");
        String[] fields = Files.readString(mark).split(" ", -1);
        fields[2] = "999";
        Files.writeString(mark, String.join(" ", fields));

        insertAndHear(2);
    }

    @Test
    void aDurableListenerHearsOfFlywaysCleanAndKeepsACursor(@TempDir Path scripts) throws IOException {
        Files.writeString(scripts.resolve("V1__first.sql"), "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT);");
        IndexListener index = new IndexListener();
        try (TestApp app = start(
                index,
                "spring.flyway.enabled=true",
                "spring.flyway.clean-disabled=false",
                "spring.flyway.locations=filesystem:" + scripts)) {
            app.execute("INSERT INTO t VALUES (1, 'a')");
            index.expect("INSERT t {id=1, v=a}");

            app.bean(Flyway.class).clean();
            app.bean(Flyway.class).migrate();

            TestApp.eventually(
                    () -> assertThat(index.events()).map(TestApp::text).contains("MISSED t"));
            app.execute("INSERT INTO t VALUES (2, 'b')");
            TestApp.eventually(() -> assertThat(index.take()).contains("INSERT t {id=2, v=b}"));
        }
        try (TestApp writer = start()) {
            writer.execute("INSERT INTO t VALUES (3, 'c')");
        }

        IndexListener restarted = new IndexListener();
        start(restarted);
        restarted.expect("INSERT t {id=3, v=c}");
    }
}
