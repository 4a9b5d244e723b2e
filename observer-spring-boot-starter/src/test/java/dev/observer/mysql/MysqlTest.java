package dev.observer.mysql;

import dev.observer.support.DatabaseTest;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** A test on a database of the shared server. */
@Tag("mysql")
@ExtendWith(OutputCaptureExtension.class)
abstract class MysqlTest extends DatabaseTest {

    static final String TABLE = "CREATE TABLE t (id INTEGER PRIMARY KEY, v TEXT)";

    @Override
    protected TestDatabase newDatabase() {
        return new MysqlDatabase();
    }

    MysqlDatabase mysql() {
        return (MysqlDatabase) database;
    }
}
