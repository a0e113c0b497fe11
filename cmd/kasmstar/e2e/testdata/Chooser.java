import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.*;
import javax.swing.*;

/** Chooser LOG: chooser.py for Swing. */
public class Chooser {
    static JFrame frame;
    static Path logFile;

    static void log(String line) {
        try {
            Files.writeString(logFile, line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
    }

    static void choose(String word) {
        JFileChooser chooser = new JFileChooser();
        int answer = word.equals("read") ? chooser.showOpenDialog(frame) : chooser.showSaveDialog(frame);
        log(word + " " + (answer == JFileChooser.APPROVE_OPTION ? chooser.getSelectedFile() : ""));
    }

    static void ask() {
        int answer = JOptionPane.showConfirmDialog(frame, "Go on?", "Question", JOptionPane.YES_NO_OPTION);
        log("ask " + (answer == JOptionPane.YES_OPTION ? "True" : "False"));
    }

    static void addButton(String name, Runnable action) {
        JButton button = new JButton(name);
        button.addActionListener(event -> action.run());
        frame.add(button);
    }

    public static void main(String[] args) {
        logFile = Path.of(args[0]);
        SwingUtilities.invokeLater(() -> {
            frame = new JFrame("Chooser");
            frame.setLayout(new java.awt.FlowLayout());
            addButton("Write", () -> choose("write"));
            addButton("Read", () -> choose("read"));
            addButton("Ask", Chooser::ask);
            addButton("Export", () -> { choose("write"); ask(); });
            frame.pack();
            frame.setVisible(true);
        });
    }
}
