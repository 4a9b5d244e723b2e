package dev.observer.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** The page in headless Chromium. It leaves a screenshot in {@code target}. */
@Tag("browser")
class ShopPageTest {
    @TempDir
    Path folder;

    private Shop shop;
    private ChromeDriver browser;

    @BeforeEach
    void open() {
        shop = new Shop(folder, 0);
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--window-size=1280,900");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
        visit();
    }

    @AfterEach
    void close() {
        shop.close();
        if (browser != null) {
            browser.quit();
        }
    }

    @Test
    void twoTabsStayInStepAndEachPromiseHolds() throws IOException {
        String first = browser.getWindowHandle();
        browser.switchTo().newWindow(WindowType.TAB);
        visit();
        click("#savepoint");
        expect("#orders", "before the savepoint");
        click("#migration");
        expect("#feed", "ALTERED", "updated_at, note", "ALTERED", "kept", "written just before the drop");
        click("#place button");
        expect("#orders", "a visitor");
        click("#order-3 button");
        expect("#order-3", "PAID");
        browser.findElement(By.cssSelector("#order-3 input")).sendKeys("ring twice", Keys.TAB);
        expect("#feed", "ring twice");
        String feed = text("#feed");
        assertThat(feed + text("#orders")).doesNotContain("after the savepoint", "MISSED");

        browser.switchTo().window(first);
        expect("#feed", feed);
        Files.write(Path.of("target", "shop.png"), browser.getScreenshotAs(OutputType.BYTES));
    }

    @Test
    void aReconnectMissesNothingAndRowTextStaysText() throws Exception {
        click("#line");
        shop.post("orders", "{\"customer\": \"<img src=x id=injected>\", \"product\": \"tea\", \"quantity\": 1}");
        assertThat(text("#feed")).isEmpty();
        click("#line");
        expect("#feed", "<img src=x id=injected>");
        expect("#orders", "<img src=x id=injected>");
        assertThat(browser.findElements(By.id("injected"))).isEmpty();

        int port = shop.address().getPort();
        shop.close();
        shop = new Shop(folder, port);
        expect("#feed", "PAID", "first customer", "<img src=x id=injected>");
        assertThat(text("#feed")).containsOnlyOnce("<img");
    }

    @Test
    void showsWhyAnOrderIsRefused() {
        WebElement quantity = browser.findElement(By.name("quantity"));
        quantity.sendKeys("999999");
        click("#place button");
        expect("#error", "too little of it");
    }

    private void visit() {
        browser.get(shop.address().toString());
        expect("#state", "live");
        expect("#orders", "first customer");
    }

    private void click(String selector) {
        browser.findElement(By.cssSelector(selector)).click();
    }

    private String text(String selector) {
        return (String)
                browser.executeScript("return document.querySelector(arguments[0])?.textContent ?? ''", selector);
    }

    private void expect(String selector, String... inOrder) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(text(selector)).containsSubsequence(inOrder));
    }

    private static File onPath(String program) {
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .map(directory -> new File(directory, program))
                .filter(File::canExecute)
                .findFirst()
                .orElseThrow(
                        () -> new AssertionError(program + " is not on the PATH. Install Chromium and its driver."));
    }
}
