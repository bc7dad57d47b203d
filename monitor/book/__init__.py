"""What is so for one security, worked out from all that announcements say of it. No I/O, and no clock."""
