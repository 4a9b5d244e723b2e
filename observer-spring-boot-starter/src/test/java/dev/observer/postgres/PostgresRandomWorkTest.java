package dev.observer.postgres;

import dev.observer.contract.RandomWorkContract;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import java.util.List;

class PostgresRandomWorkTest extends RandomWorkContract {

    @Override
    protected TestDatabase newDatabase() {
        return new PostgresDatabase();
    }

    @Override
    protected List<String> ownWrites() {
        return List.of(
                "TRUNCATE c",
                "INSERT INTO a (id, u) VALUES (#, #), (#, #) ON CONFLICT DO NOTHING",
                "WITH gone AS (DELETE FROM b WHERE id < # RETURNING id, u) INSERT INTO c (id, u) SELECT id, u FROM gone");
    }

    @Override
    protected List<String> extras() {
        return List.of(
                "CREATE FUNCTION count_edits() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN UPDATE a SET n = n + 1 WHERE id = NEW.id; RETURN NULL; END $$",
                "CREATE TRIGGER count_edits AFTER UPDATE OF u ON a FOR EACH ROW EXECUTE FUNCTION count_edits()");
    }

    @Override
    protected void afterForeignDdl(TestApp app) {
        app.observer().refreshSchema();
    }
}
