package compatibility.data;

import java.util.List;

/** The snapshot that one instance stops in the middle of, and the next must take again. */
final class StockSnapshot {
    /** For an instance to refuse, so that it gets no further than the first row. */
    static final String SECOND_ROW = "stock SNAPSHOT .*id=2.*";

    private static final List<String> WHOLE =
            List.of("STARTED", "SNAPSHOT stock {id=1}", "SNAPSHOT stock {id=2}", "SNAPSHOT stock {id=3}", "FINISHED");

    private StockSnapshot() {}

    static void begin(Instance instance) throws Exception {
        instance.ask("resnapshot", "stock");
        Expect.eventually(
                "the start of the stock's snapshot on " + instance.name(),
                WHOLE.subList(0, 2),
                () -> instance.texts("stock").stream().distinct().toList());
    }

    static void awaitWhole(Instance instance) throws Exception {
        Expect.eventually("the stock's snapshot on " + instance.name(), WHOLE, () -> instance.texts("stock"));
    }
}
