// The HTML report in headless Chromium. Its suites run as one file, so that they share a browser and the reports.
import './report-every-page.ts';
import './report-summary.ts';
import './report-navigation.ts';
import './report-charts.ts';
import './report-paper.ts';
