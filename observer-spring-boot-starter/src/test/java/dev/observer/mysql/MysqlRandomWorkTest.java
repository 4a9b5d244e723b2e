package dev.observer.mysql;

import dev.observer.contract.RandomWorkContract;
import dev.observer.support.MysqlDatabase;
import dev.observer.support.TestDatabase;
import java.util.List;

@net.jqwik.api.Tag("mysql")
class MysqlRandomWorkTest extends RandomWorkContract {

    @Override
    protected TestDatabase newDatabase() {
        return new MysqlDatabase();
    }

    @Override
    protected List<String> ownWrites() {
        return List.of(
                "TRUNCATE c",
                "INSERT IGNORE INTO a (id, u) VALUES (#, #), (#, #)",
                "REPLACE INTO a (id, u) VALUES (#, #)");
    }

    @Override
    protected List<String> upsertsAndReturns() {
        return List.of("INSERT INTO a (id, u) VALUES (#, #) ON DUPLICATE KEY UPDATE n = n + 1");
    }

    /** One that cascades would give gaps. */
    @Override
    protected String foreignKey() {
        return ", FOREIGN KEY (u) REFERENCES a (id)";
    }

    /** A write to this engine stays after a rollback, and makes the server log the rows that were rolled back. */
    @Override
    protected List<String> extras() {
        return List.of("ALTER TABLE c ENGINE = MyISAM");
    }
}
