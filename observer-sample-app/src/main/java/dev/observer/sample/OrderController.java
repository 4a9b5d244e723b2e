package dev.observer.sample;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/orders")
class OrderController {

    private final Orders orders;
    private final SearchIndex index;

    OrderController(Orders orders, SearchIndex index) {
        this.index = index;
        this.orders = orders;
    }

    @GetMapping
    List<Order> all() {
        return orders.all();
    }

    @PostMapping
    @ResponseStatus(HttpStatus.CREATED)
    Order place(@RequestBody NewOrder order) {
        return orders.place(order);
    }

    @PutMapping("/{id}/status/{status}")
    Order ship(@PathVariable long id, @PathVariable String status) {
        if (!status.equals(Order.SHIPPED)) {
            throw Refusals.badRequest("Only the status SHIPPED can be set. To pay, post to /payments.");
        }
        return orders.ship(id);
    }

    record Note(@Nullable String note) {}

    @PutMapping("/{id}/note")
    Order setNote(@PathVariable long id, @RequestBody Note note) {
        if (note.note() == null) {
            throw Refusals.badRequest("The note is missing. An empty one erases it.");
        }
        return orders.setNote(id, note.note());
    }

    @GetMapping("/search")
    List<Long> search(@RequestParam String word) {
        if (word.isBlank()) {
            throw Refusals.badRequest("The word to search for is empty.");
        }
        Refusals.checkText("word", word);
        return index.find(word.strip());
    }
}
