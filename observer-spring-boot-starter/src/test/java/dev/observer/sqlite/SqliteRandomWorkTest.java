package dev.observer.sqlite;

import dev.observer.contract.RandomWorkContract;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestDatabase;
import java.util.List;

class SqliteRandomWorkTest extends RandomWorkContract {

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    @Override
    protected List<String> ownWrites() {
        return List.of(
                "REPLACE INTO @ (id, u) VALUES (#, #)",
                "INSERT OR REPLACE INTO a (id, u) VALUES (#, #), (#, #)",
                "UPDATE OR REPLACE @ SET u = # WHERE id = #",
                "UPDATE OR REPLACE a SET id = # WHERE u > #",
                "INSERT OR IGNORE INTO a (id, u) VALUES (#, #), (#, #)",
                "INSERT OR FAIL INTO a (id, u) VALUES (#, #), (#, #)");
    }

    @Override
    protected List<String> extras() {
        return List.of(
                "CREATE TRIGGER count_edits AFTER UPDATE ON a BEGIN UPDATE a SET n = n + 1 WHERE id = NEW.id; END",
                "CREATE TRIGGER copy AFTER INSERT ON c BEGIN INSERT INTO a (id, u) VALUES (NEW.id + 1, NEW.u); END");
    }

    /** With nothing stored in the file, another client's DDL cannot be told from its writes, and would be a gap. */
    @Override
    protected Object[] settings() {
        return new Object[] {"observer.sqlite.other-writers=ignore"};
    }
}
