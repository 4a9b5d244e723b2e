package dev.observer.sample;

import org.flywaydb.core.api.FlywayException;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.transaction.TransactionException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;
import tools.jackson.core.JacksonException;

/** Answers a request that fails with a sentence that the page can show. */
@RestControllerAdvice
class Refusals extends ResponseEntityExceptionHandler {
    private static final int MAX_LENGTH = 200;

    static ResponseStatusException badRequest(String reason) {
        return new ResponseStatusException(HttpStatus.BAD_REQUEST, reason);
    }

    /** Refuses text that one of the databases could not store. */
    static void checkText(String name, @Nullable String text) {
        if (text != null && (text.length() > MAX_LENGTH || text.indexOf('\0') >= 0)) {
            throw badRequest("The " + name + " may have at most " + MAX_LENGTH + " characters, and no NUL.");
        }
    }

    @Override
    protected ResponseEntity<Object> handleHttpMessageNotReadable(
            HttpMessageNotReadableException failure, HttpHeaders headers, HttpStatusCode status, WebRequest request) {
        String field = failure.getCause() instanceof JacksonException json
                        && !json.getPath().isEmpty()
                ? json.getPath().get(0).getPropertyName()
                : "";
        String detail = switch (String.valueOf(field)) {
            case "quantity", "order" -> "The " + field + " must be a whole number, and not too large.";
            case "customer", "product", "note" -> "The " + field + " must be text.";
            default -> "The body must be a JSON object.";
        };
        return ResponseEntity.badRequest().body(ProblemDetail.forStatusAndDetail(status, detail));
    }

    @ExceptionHandler({DataAccessException.class, TransactionException.class, FlywayException.class})
    ProblemDetail databaseFailed(RuntimeException failure) {
        logger.error("A request failed in the database", failure);
        return ProblemDetail.forStatusAndDetail(
                HttpStatus.SERVICE_UNAVAILABLE,
                "The database failed. Another program may have locked it. The shop's log has the cause.");
    }
}
