package dev.observer.sample;

import dev.observer.messaging.Inbox;
import dev.observer.messaging.InboxListener;
import dev.observer.messaging.MessageType;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** A payment provider's webhook. It may be sent any number of times, and takes effect once. */
@RestController
class Payments {
    private static final Log LOG = LogFactory.getLog(Payments.class);

    private final Inbox inbox;
    private final Orders orders;

    Payments(Inbox inbox, Orders orders) {
        this.inbox = inbox;
        this.orders = orders;
    }

    @MessageType("payment")
    record Payment(long order) {}

    /** A refusal rolls the transaction back, so the inbox keeps neither the payment nor its key. */
    @PostMapping("/payments")
    @Transactional
    ResponseEntity<Void> receive(@RequestHeader("Idempotency-Key") String key, @RequestBody Payment payment) {
        try {
            if (!inbox.accept(key, payment)) {
                return ResponseEntity.ok().build();
            }
        } catch (IllegalArgumentException badKey) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, badKey.getMessage());
        }
        Order order = orders.get(payment.order());
        if (!order.status().equals(Order.NEW)) {
            throw new ResponseStatusException(
                    HttpStatus.CONFLICT, "Order " + order.id() + " is " + order.status() + " already.");
        }
        return ResponseEntity.accepted().build();
    }

    /** This runs later, by when the order may have been paid or deleted. */
    @InboxListener
    void on(Payment payment) {
        if (!orders.pay(payment.order())) {
            LOG.warn("Order " + payment.order() + " no longer awaits payment. A real shop would refund it.");
        }
    }
}
