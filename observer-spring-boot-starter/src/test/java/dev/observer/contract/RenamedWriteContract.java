package dev.observer.contract;

import dev.observer.ChangeListener;
import dev.observer.ChangesMissed;
import dev.observer.DatabaseEvent;
import dev.observer.support.Backend;
import dev.observer.support.ContractTest;
import dev.observer.support.Ear;
import dev.observer.support.OnDatabases;
import org.junit.jupiter.api.Test;

/** A page that is read for several listeners tells each what it would have been told alone. */
@OnDatabases(Backend.POSTGRES)
public class RenamedWriteContract extends ContractTest {

    static class Narrow extends Ear {
        @ChangeListener(tables = "t", durable = "narrow")
        void on(ChangesMissed missed) {
            hear(missed);
        }

        @ChangeListener(tables = "*", durable = "wide")
        void onAny(DatabaseEvent event) {}
    }

    @Test
    void aWriteUnderAnotherNameIsAGapBesideAListenerThatWantsBothNames() {
        Narrow narrow = new Narrow();
        startWithTable(narrow).awaitDelivery();
        database.execute(
                "BEGIN; ALTER TABLE t RENAME TO moved; INSERT INTO moved VALUES (1, 'a'); ALTER TABLE moved RENAME TO t; COMMIT");
        narrow.expect("MISSED t");
    }
}
