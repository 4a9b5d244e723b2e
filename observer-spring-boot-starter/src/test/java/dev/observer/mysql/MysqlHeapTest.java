package dev.observer.mysql;

import dev.observer.contract.HeapContract;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.TestDatabase;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("mysql")
class MysqlHeapTest extends HeapContract {

    @RegisterExtension
    final SlowTestsApart servers = new SlowTestsApart();

    @Override
    protected TestDatabase newDatabase() {
        return new MysqlDatabase(servers.get());
    }
}
