package dev.observer.support;

import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a database of its own, and closes what the test started. */
public abstract class DatabaseTest {

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    protected TestDatabase database;

    protected abstract TestDatabase newDatabase();

    @BeforeEach
    void createDatabase() {
        database = closing(newDatabase());
    }

    @AfterEach
    void closeAll() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    protected <T extends AutoCloseable> T closing(T resource) {
        opened.push(resource);
        return resource;
    }

    protected TestApp start(Object... settings) {
        return closing(database.start(settings));
    }

    /** Creates the table that most tests use, and starts. */
    protected TestApp startWithTable(Object... settings) {
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)");
        return start(settings);
    }
}
