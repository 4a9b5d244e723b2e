package dev.observer.postgres;

import dev.observer.support.DatabaseTest;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** A test on a database of the shared server. */
@ExtendWith(OutputCaptureExtension.class)
abstract class PostgresTest extends DatabaseTest {

    static final String TABLE = "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)";
    static final String NO_CHECKS = "observer.schema-check-interval=1h";

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    PostgresDatabase postgres() {
        return (PostgresDatabase) database;
    }

    int count(String from) {
        return postgres().admin().queryForObject("SELECT count(*) FROM " + from, Integer.class);
    }

    static List<String> heardAfterCheck(TestApp app) {
        app.observer().refreshSchema();
        return app.heard();
    }
}
