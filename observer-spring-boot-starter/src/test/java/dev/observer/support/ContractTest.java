package dev.observer.support;

import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;

/** A test whose databases are named by {@link OnDatabases}. */
public abstract class ContractTest extends DatabaseTest {

    @Parameter
    protected Backend backend;

    private boolean slow;

    @RegisterExtension
    final BeforeEachCallback readTags = test -> slow = test.getTags().contains("slow");

    /** A slow test gets a MySQL server of its own. On the shared one, every other test's relay would have to read its rows. */
    @Override
    protected TestDatabase newDatabase() {
        return slow && backend == Backend.MYSQL ? new MysqlDatabase(closing(MysqlServer.own())) : backend.newDatabase();
    }
}
