package dev.observer.mysql;

import dev.observer.support.MysqlServer;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Gives a test with the tag "slow" a server of its own. On the shared one, every other test's relay would have to read its rows. */
final class SlowTestsApart implements BeforeEachCallback, AfterEachCallback {

    private MysqlServer server;

    MysqlServer get() {
        return server;
    }

    @Override
    public void beforeEach(ExtensionContext test) {
        server = test.getTags().contains("slow") ? MysqlServer.own() : MysqlServer.shared();
    }

    @Override
    public void afterEach(ExtensionContext test) throws InterruptedException {
        server.close();
    }
}
