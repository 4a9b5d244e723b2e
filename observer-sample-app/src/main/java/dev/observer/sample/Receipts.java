package dev.observer.sample;

import dev.observer.DurableConsumers;
import dev.observer.messaging.OutboxListener;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** A durable consumer that can be made to fail. Once it is put right, it handles all that has waited, in order. */
@RestController
@RequestMapping("/printer")
class Receipts {

    private static final Log LOG = LogFactory.getLog(Receipts.class);
    private static final String NAME = "receipts";

    private final DurableConsumers consumers;
    private volatile boolean jammed;
    private volatile long lastPrinted;

    Receipts(DurableConsumers consumers) {
        this.consumers = consumers;
    }

    @OutboxListener(durable = NAME)
    void print(OrderPlaced placed) {
        if (jammed) {
            throw new IllegalStateException("The printer is jammed.");
        }
        LOG.info("Printed the receipt for order " + placed.order());
        lastPrinted = placed.order();
    }

    record Printer(boolean jammed, DurableConsumers.State state, long lastPrinted) {}

    @GetMapping
    Printer printer() {
        DurableConsumers.Status status = consumers.list().stream()
                .filter(consumer -> consumer.name().equals(NAME))
                .findFirst()
                .orElseThrow();
        return new Printer(jammed, status.state(), lastPrinted);
    }

    @PostMapping("/jam")
    void jam() {
        jammed = true;
    }

    /** The consumer would try again by itself. This only ends its back-off. */
    @PostMapping("/repair")
    void repair() {
        jammed = false;
        consumers.retry(NAME);
    }
}
