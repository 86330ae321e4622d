"""What people are shown: feedback, the marking view, the class report and grades.csv."""
