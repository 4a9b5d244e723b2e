package dev.observer.support;

import dev.observer.ChangeListener;
import dev.observer.ChangesMissed;
import dev.observer.RowChange;

/** The durable listener "index", which hears the rows of the table {@code t} and its gaps. */
public class IndexListener extends Ear {

    @ChangeListener(tables = "t", durable = "index")
    void on(RowChange change) {
        hear(change);
    }

    @ChangeListener(durable = "index")
    void on(ChangesMissed missed) {
        hear(missed);
    }
}
