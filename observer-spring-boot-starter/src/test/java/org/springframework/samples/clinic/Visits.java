package org.springframework.samples.clinic;

import dev.observer.ChangeListener;
import dev.observer.RowChange;
import dev.observer.support.Ear;
import org.springframework.stereotype.Component;

/** An application's listener in a package of Spring's, as in spring-petclinic. */
@Component
public class Visits extends Ear {
    @ChangeListener(tables = "t")
    void on(RowChange change) {
        hear(change);
    }
}
